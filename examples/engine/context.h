// The engine's own Vulkan device, made with the features that gpucompute asks for.
#ifndef ENGINE_CONTEXT_H
#define ENGINE_CONTEXT_H

#include <gpucompute.h>
#include <lua.h>
#include <pthread.h>

typedef struct {
  GpucomputeDevice gpu;
  GpucomputeWishes wishes;
  VkDeviceQueueCreateInfo queue_info;
  VkDeviceCreateInfo device_info;
  VkDebugUtilsMessengerEXT messenger;
  pthread_mutex_t queue_lock;
  VkSemaphore timeline; // counts the engine's submissions
  VkCommandPool pool;
} Context;

typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
  void *mapped;
} MappedBuffer;

// Both end the program if the call failed.
#define VK(call) context_check(call, #call)
void context_check(VkResult result, const char *call);
void context_require(lua_State *L, bool succeeded);

// With GPUCOMPUTE_VALIDATE set, any message of the validation layer ends the program.
void context_open_instance(Context *context, lua_State *L);
// Enables `context->wishes`.
void context_open_device(Context *context);
void context_close(Context *context);

VkDeviceMemory context_allocate(const Context *context, VkMemoryRequirements needs,
                                VkMemoryPropertyFlags flags);
MappedBuffer context_make_buffer(const Context *context, VkDeviceSize size, VkBufferUsageFlags usage);
void context_free_buffer(const Context *context, MappedBuffer buffer);

VkCommandBuffer context_begin(const Context *context);
// Runs the commands after the point, and then sets the timeline to `value`.
void context_submit(Context *context, VkCommandBuffer commands, GpucomputePoint after, uint64_t value);
void context_wait(const Context *context, uint64_t value);

#endif
