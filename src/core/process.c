#include "core/process.h"
#include "core/state.h"

#include <glslang/Include/glslang_c_interface.h>
#include <pthread.h>
#include <stdatomic.h>

#define EXIT_PATIENCE_NS 10000000000ULL

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GpuDevice *watched;
static _Atomic(VkInstance) kept_instance;

static void load_volk(void) {
  (void)volkInitialize(); // failure leaves vkGetInstanceProcAddr NULL
}

PFN_vkGetInstanceProcAddr gpu_process_loader(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_volk);
  return vkGetInstanceProcAddr;
}

void gpu_process_load_device_table(struct VolkDeviceTable *table, VkDevice device,
                                   PFN_vkGetDeviceProcAddr lookup) {
  pthread_mutex_lock(&lock);
  vkGetDeviceProcAddr = lookup; // volk reads this global even to fill a table
  volkLoadDeviceTable(table, device);
  pthread_mutex_unlock(&lock);
}

static void start_glslang(void) {
  glslang_initialize_process();
}

void gpu_process_start_compiler(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_glslang);
}

bool gpu_process_keep_instance(VkInstance instance) {
  VkInstance none = VK_NULL_HANDLE;
  return atomic_compare_exchange_strong(&kept_instance, &none, instance);
}

bool gpu_process_has_instance(void) {
  return kept_instance != VK_NULL_HANDLE;
}

static void wait_for_watched(void) {
  pthread_mutex_lock(&lock);
  for (GpuDevice *device = watched; device; device = device->next_watched) {
    (void)gpu_queue_block(device, device->queue.submitted, EXIT_PATIENCE_NS);
  }
  pthread_mutex_unlock(&lock);
}

void gpu_process_watch(GpuDevice *device) {
  pthread_mutex_lock(&lock);
  // Handlers run last first, so this one must be newer than those of a driver that has just been loaded.
  if (!watched) (void)atexit(wait_for_watched);
  device->next_watched = watched;
  watched = device;
  pthread_mutex_unlock(&lock);
}

void gpu_process_unwatch(GpuDevice *device) {
  pthread_mutex_lock(&lock);
  GpuDevice **link = &watched;
  while (*link && *link != device) link = &(*link)->next_watched;
  if (*link) *link = device->next_watched;
  pthread_mutex_unlock(&lock);
}
