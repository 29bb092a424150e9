// With SHIM_FORBID_OVERLAP, ends the process where real drivers could hang or crash: when two threads at once
// make or destroy an instance or a device, or one does while a thread that did so earlier is ending.
#include "shim.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { LINGER_US = 30000 }; // so that steps which can overlap do

#define WRAPPED(X) X(vkCreateInstance) X(vkCreateDevice) X(vkDestroyDevice) X(vkDestroyInstance)

static struct { WRAPPED(DECLARE) } real;

static _Atomic(const char *) current_step;
static pthread_key_t thread_state;

static void take_step(const char *step) {
  const char *other = atomic_exchange(&current_step, step);
  if (other) {
    (void)fprintf(stderr, "%s overlaps %s\n", step, other);
    _exit(EXIT_FAILURE);
  }
  usleep(LINGER_US);
  current_step = NULL;
}

static void end_thread(void *state) {
  (void)state;
  take_step("the end of a thread");
}

__attribute__((constructor)) static void create_key(void) {
  if (pthread_key_create(&thread_state, end_thread) != 0) abort();
}

static void enter_driver(const char *function) {
  pthread_setspecific(thread_state, function);
  take_step(function);
}

static VkResult shim_vkCreateInstance(const VkInstanceCreateInfo *info, ALLOCATOR, VkInstance *instance) {
  enter_driver("vkCreateInstance");
  return real.vkCreateInstance(info, allocator, instance);
}

static VkResult shim_vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, ALLOCATOR,
                                    VkDevice *device) {
  enter_driver("vkCreateDevice");
  return real.vkCreateDevice(physical, info, allocator, device);
}

static void shim_vkDestroyDevice(VkDevice device, ALLOCATOR) {
  enter_driver("vkDestroyDevice");
  real.vkDestroyDevice(device, allocator);
}

static void shim_vkDestroyInstance(VkInstance instance, ALLOCATOR) {
  enter_driver("vkDestroyInstance");
  real.vkDestroyInstance(instance, allocator);
}

PFN_vkVoidFunction wrap_overlaps(const char *wanted, PFN_vkVoidFunction function) {
  if (!getenv("SHIM_FORBID_OVERLAP")) return function;
  WRAPPED(WRAP)
  return function;
}
