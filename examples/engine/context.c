#include "context.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_LISTED = 16 };

static _Noreturn void fail(const char *what, const char *why) {
  (void)fprintf(stderr, "%s: %s\n", what, why);
  exit(EXIT_FAILURE);
}

void context_check(VkResult result, const char *call) {
  if (result < VK_SUCCESS) fail(call, "failed");
}

void context_require(lua_State *L, bool succeeded) {
  if (!succeeded) fail("gpucompute", gpucompute_error(L));
}

static VKAPI_ATTR VkBool32 VKAPI_CALL complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                               VkDebugUtilsMessageTypeFlagsEXT types,
                                               const VkDebugUtilsMessengerCallbackDataEXT *data,
                                               void *context) {
  (void)severity, (void)types, (void)context;
  (void)fprintf(stderr, "validation: %s\n", data->pMessage);
  _Exit(EXIT_FAILURE);
}

static void create_instance(Context *context) {
  bool validate = getenv("GPUCOMPUTE_VALIDATE");
  VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo =
          &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2},
      .enabledLayerCount = validate,
      .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
      .enabledExtensionCount = validate,
      .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
  VK(vkCreateInstance(&info, NULL, &context->gpu.instance));
  if (!validate) return;
  VkDebugUtilsMessengerCreateInfoEXT listener = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity =
          VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = complain};
  PFN_vkVoidFunction create = vkGetInstanceProcAddr(context->gpu.instance, "vkCreateDebugUtilsMessengerEXT");
  VK(((PFN_vkCreateDebugUtilsMessengerEXT)create)(context->gpu.instance, &listener, NULL,
                                                  &context->messenger));
}

// The first GPU that can draw and compute, or failing that a CPU device.
static void choose_device(GpucomputeDevice *gpu) {
  const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  VkPhysicalDevice devices[MOST_LISTED];
  uint32_t count = MOST_LISTED;
  VK(vkEnumeratePhysicalDevices(gpu->instance, &count, devices));
  while (count-- > 0) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(devices[count], &properties);
    if (gpu->physical_device && properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) continue;
    VkQueueFamilyProperties families[MOST_LISTED];
    uint32_t family = MOST_LISTED;
    vkGetPhysicalDeviceQueueFamilyProperties(devices[count], &family, families);
    while (family-- > 0) {
      if ((families[family].queueFlags & wanted) != wanted) continue;
      gpu->physical_device = devices[count];
      gpu->queue_family = family;
    }
  }
  if (!gpu->physical_device) fail("Vulkan", "no device can both draw and compute");
}

static void lock_queue(void *context) {
  pthread_mutex_lock(&((Context *)context)->queue_lock);
}

static void unlock_queue(void *context) {
  pthread_mutex_unlock(&((Context *)context)->queue_lock);
}

void context_open_instance(Context *context, lua_State *L) {
  *context = (Context){.gpu = {.get_instance_proc_addr = vkGetInstanceProcAddr,
                               .lock_queue = lock_queue,
                               .unlock_queue = unlock_queue,
                               .context = context},
                       .queue_lock = PTHREAD_MUTEX_INITIALIZER};
  create_instance(context);
  choose_device(&context->gpu);
  context_require(L, gpucompute_get_wishes(L, &context->gpu, &context->wishes));
}

void context_open_device(Context *context) {
  static const float priority = 1;
  GpucomputeDevice *gpu = &context->gpu;
  context->queue_info = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                  .queueFamilyIndex = gpu->queue_family,
                                                  .queueCount = 1,
                                                  .pQueuePriorities = &priority};
  context->device_info = (VkDeviceCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                              .pNext = &context->wishes.features.core,
                                              .queueCreateInfoCount = 1,
                                              .pQueueCreateInfos = &context->queue_info,
                                              .enabledExtensionCount = context->wishes.extension_count,
                                              .ppEnabledExtensionNames = context->wishes.extensions};
  gpu->create_info = &context->device_info;
  VK(vkCreateDevice(gpu->physical_device, gpu->create_info, NULL, &gpu->device));
  vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);

  VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                    .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
  VK(vkCreateSemaphore(gpu->device, &semaphore, NULL, &context->timeline));
  VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .queueFamilyIndex = gpu->queue_family};
  VK(vkCreateCommandPool(gpu->device, &pool, NULL, &context->pool));
}

void context_close(Context *context) {
  VkInstance instance = context->gpu.instance;
  VK(vkDeviceWaitIdle(context->gpu.device));
  vkDestroyCommandPool(context->gpu.device, context->pool, NULL);
  vkDestroySemaphore(context->gpu.device, context->timeline, NULL);
  vkDestroyDevice(context->gpu.device, NULL);
  if (context->messenger) {
    PFN_vkVoidFunction destroy = vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT");
    ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(instance, context->messenger, NULL);
  }
  vkDestroyInstance(instance, NULL);
}

VkDeviceMemory context_allocate(const Context *context, VkMemoryRequirements needs,
                                VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties properties;
  vkGetPhysicalDeviceMemoryProperties(context->gpu.physical_device, &properties);
  VkMemoryAllocateFlagsInfo addressable = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = &addressable, .allocationSize = needs.size};
  for (uint32_t type = 0; type < properties.memoryTypeCount; type++) {
    if (!(needs.memoryTypeBits >> type & 1) || (flags & ~properties.memoryTypes[type].propertyFlags))
      continue;
    info.memoryTypeIndex = type;
    VkDeviceMemory memory;
    VK(vkAllocateMemory(context->gpu.device, &info, NULL, &memory));
    return memory;
  }
  fail("Vulkan", "no memory type suits");
}

MappedBuffer context_make_buffer(const Context *context, VkDeviceSize size, VkBufferUsageFlags usage) {
  VkDevice device = context->gpu.device;
  MappedBuffer made;
  VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
  VK(vkCreateBuffer(device, &info, NULL, &made.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, made.buffer, &needs);
  made.memory = context_allocate(context, needs,
                                 VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  VK(vkBindBufferMemory(device, made.buffer, made.memory, 0));
  VK(vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
  return made;
}

void context_free_buffer(const Context *context, MappedBuffer buffer) {
  vkDestroyBuffer(context->gpu.device, buffer.buffer, NULL);
  vkFreeMemory(context->gpu.device, buffer.memory, NULL);
}

VkCommandBuffer context_begin(const Context *context) {
  VkCommandBuffer commands;
  VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                      .commandPool = context->pool,
                                      .commandBufferCount = 1};
  VK(vkAllocateCommandBuffers(context->gpu.device, &info, &commands));
  VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                    .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  VK(vkBeginCommandBuffer(commands, &begin));
  return commands;
}

void context_submit(Context *context, VkCommandBuffer commands, GpucomputePoint after, uint64_t value) {
  VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                          .waitSemaphoreValueCount = 1,
                                          .pWaitSemaphoreValues = &after.value,
                                          .signalSemaphoreValueCount = 1,
                                          .pSignalSemaphoreValues = &value};
  VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                       .pNext = &values,
                       .waitSemaphoreCount = 1,
                       .pWaitSemaphores = &after.semaphore,
                       .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                       .commandBufferCount = 1,
                       .pCommandBuffers = &commands,
                       .signalSemaphoreCount = 1,
                       .pSignalSemaphores = &context->timeline};
  lock_queue(context);
  VK(vkQueueSubmit(context->gpu.queue, 1, &info, VK_NULL_HANDLE));
  unlock_queue(context);
}

void context_wait(const Context *context, uint64_t value) {
  VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                              .semaphoreCount = 1,
                              .pSemaphores = &context->timeline,
                              .pValues = &value};
  VK(vkWaitSemaphores(context->gpu.device, &info, UINT64_MAX));
}
