// The parts of the shim. Each replaces the functions that it knows, and passes the others through.
#ifndef SPEC_SHIM_H
#define SPEC_SHIM_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define ALLOCATOR const VkAllocationCallbacks *allocator
#define DECLARE(name, ...) PFN_##name name;
#define WRAP(name, ...)                                                                                      \
  if (function && strcmp(wanted, #name) == 0) {                                                              \
    real.name = (PFN_##name)function;                                                                        \
    return (PFN_vkVoidFunction)shim_##name;                                                                  \
  }

PFN_vkVoidFunction wrap_failures(const char *wanted, PFN_vkVoidFunction function);
PFN_vkVoidFunction wrap_overlaps(const char *wanted, PFN_vkVoidFunction function);
PFN_vkVoidFunction wrap_reordering(const char *wanted, PFN_vkVoidFunction function);

#endif
