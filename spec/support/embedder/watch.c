#include "watch.h"

#include <string.h>

#define CREATORS(X)                                                                                          \
  X(vkAllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory)                                                  \
  X(vkCreateBuffer, VkBufferCreateInfo, VkBuffer)                                                            \
  X(vkCreateCommandPool, VkCommandPoolCreateInfo, VkCommandPool)                                             \
  X(vkCreateDescriptorPool, VkDescriptorPoolCreateInfo, VkDescriptorPool)                                    \
  X(vkCreateFence, VkFenceCreateInfo, VkFence)                                                               \
  X(vkCreateImage, VkImageCreateInfo, VkImage)                                                               \
  X(vkCreateImageView, VkImageViewCreateInfo, VkImageView)                                                   \
  X(vkCreateQueryPool, VkQueryPoolCreateInfo, VkQueryPool)                                                   \
  X(vkCreateSampler, VkSamplerCreateInfo, VkSampler)                                                         \
  X(vkCreateSemaphore, VkSemaphoreCreateInfo, VkSemaphore)                                                   \
  X(vkCreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule)

#define ALLOCATORS(X)                                                                                        \
  X(vkAllocateCommandBuffers, VkCommandBufferAllocateInfo, VkCommandBuffer)                                  \
  X(vkAllocateDescriptorSets, VkDescriptorSetAllocateInfo, VkDescriptorSet)

Watched watched;
static bool is_locked;

// NOLINTBEGIN(bugprone-macro-parentheses): these are types
#define DEFINE_CREATOR(name, Info, Handle)                                                                   \
  static VkResult watch_##name(VkDevice device, const Info *info, const VkAllocationCallbacks *allocator,    \
                               Handle *made) {                                                               \
    watched.objects++;                                                                                       \
    return name(device, info, allocator, made);                                                              \
  }
#define DEFINE_ALLOCATOR(name, Info, Handle)                                                                 \
  static VkResult watch_##name(VkDevice device, const Info *info, Handle *made) {                            \
    watched.objects++;                                                                                       \
    return name(device, info, made);                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
CREATORS(DEFINE_CREATOR)
ALLOCATORS(DEFINE_ALLOCATOR)

static VkResult watch_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence) {
  watched.submits++;
  watched.unlocked_submits += !is_locked;
  return vkQueueSubmit(queue, count, infos, fence);
}

#define OFFER(name, ...)                                                                                     \
  if (strcmp(wanted, #name) == 0) return (PFN_vkVoidFunction)watch_##name;

static PFN_vkVoidFunction watch_vkGetDeviceProcAddr(VkDevice device, const char *wanted) {
  CREATORS(OFFER)
  ALLOCATORS(OFFER)
  OFFER(vkQueueSubmit)
  return vkGetDeviceProcAddr(device, wanted);
}

static PFN_vkVoidFunction look_up(VkInstance instance, const char *wanted) {
  OFFER(vkGetDeviceProcAddr)
  return vkGetInstanceProcAddr(instance, wanted);
}

static void toggle_lock(void *context) {
  (void)context;
  is_locked = !is_locked;
}

void watch(GpucomputeDevice *device) {
  device->get_instance_proc_addr = look_up;
  device->lock_queue = device->unlock_queue = toggle_lock;
}
