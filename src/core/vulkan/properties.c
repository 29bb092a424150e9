#include "core/vulkan/properties.h"
#include "core/types/abi.h"
#include "core/vulkan/context.h"
#include "core/vulkan/encoder.h"

#include <stdio.h>
#include <string.h>

enum { AMD = 0x1002, APPLE = 0x106B, NVIDIA = 0x10DE, ARM = 0x13B5 };
// Every live image takes a place in the table, so a small one would cost more than it gives.
enum { FEWEST_IMAGE_DESCRIPTORS = 1024 };
enum { FEWEST_SAMPLERS = 64 }; // for the table's own and a kernel's

typedef struct {
  VkPhysicalDeviceProperties2 core;
  VkPhysicalDeviceVulkan11Properties v11;
  VkPhysicalDeviceVulkan12Properties v12;
  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes; // these two stay zero where the device lacks them
  VkPhysicalDeviceMaintenance4PropertiesKHR buffers;
} Properties;

GpuStatus gpu_extensions_list(GpuDevice *device, GpuExtensions *extensions) {
  const char *doing = "listing extensions";
  PFN_vkEnumerateDeviceExtensionProperties enumerate = device->instance.vkEnumerateDeviceExtensionProperties;
  uint32_t count = 0;
  GPU_TRY(gpu_check(device, enumerate(device->physical, NULL, &count, NULL), doing));
  if (!GPU_RESERVE(*extensions, count + 1)) return GPU_NO_HOST_MEMORY(&device->error);
  GPU_TRY(gpu_check(device, enumerate(device->physical, NULL, &count, extensions->items), doing));
  extensions->count = count;
  return GPU_OK;
}

bool gpu_extensions_include(const GpuExtensions *extensions, const char *name) {
  for (size_t i = 0; i < extensions->count; i++) {
    if (strcmp(extensions->items[i].extensionName, name) == 0) return true;
  }
  return false;
}

static void ask(const GpuDevice *device, const GpuExtensions *extensions, Properties *all) {
  *all = (Properties){
      .core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &all->v11},
      .v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &all->v12},
      .v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES},
      .sizes = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT},
      .buffers = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES_KHR},
  };
  bool has_both = device->info.adapter.api_version >= VK_API_VERSION_1_3;
  void **tail = &all->v12.pNext;
  if (has_both || gpu_extensions_include(extensions, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) {
    *tail = &all->sizes;
    tail = &all->sizes.pNext;
  }
  if (has_both || gpu_extensions_include(extensions, VK_KHR_MAINTENANCE_4_EXTENSION_NAME))
    *tail = &all->buffers;
  device->instance.vkGetPhysicalDeviceProperties2(device->physical, &all->core);
}

// By VkDriverId, some of which are newer than some headers.
static const char *name_of_driver(uint32_t id) {
  static const char *const names[] = {
      [1] = "amd_proprietary",
      "amd_open_source",
      "mesa_radv",
      "nvidia_proprietary",
      "intel_proprietary_windows",
      "intel_open_source_mesa",
      "imagination_proprietary",
      "qualcomm_proprietary",
      "arm_proprietary",
      "google_swiftshader",
      [12] = "broadcom_proprietary",
      "mesa_llvmpipe",
      "moltenvk",
      [18] = "mesa_turnip",
      "mesa_v3dv",
      "mesa_panvk",
      "samsung_proprietary",
      "mesa_venus",
      "mesa_dozen",
      "mesa_nvk",
      "imagination_open_source_mesa",
      "mesa_honeykrisp",
      [28] = "mesa_kosmickrisp",
  };
  return id < GPU_COUNT_OF(names) && names[id] ? names[id] : "other";
}

static void read_identity(GpuDevice *device, const Properties *all) {
  GpuDeviceInfo *info = &device->info;
  info->vendor = all->core.properties.vendorID;
  info->model = all->core.properties.deviceID;
  info->driver = name_of_driver(all->v12.driverID);
  (void)snprintf(info->driver_version, sizeof info->driver_version, "%s", all->v12.driverInfo);
  info->cuts_loops = strcmp(all->v12.driverName, "llvmpipe") == 0;
  // Only Asahi's driver reaches Apple's GPUs directly. A virtual machine's passes its work on to MoltenVK.
  info->is_over_metal = all->v12.driverID == VK_DRIVER_ID_MOLTENVK ||
                        (info->vendor == APPLE && strcmp(info->driver, "mesa_honeykrisp") != 0);
}

// Whether every kernel runs at the size that the device reports, whatever else it says or leaves unsaid.
// Intel's and Qualcomm's compilers choose a size for each kernel. MoltenVK cannot ask Metal for Apple's least
// size, and guesses 4.
static bool is_known_to_have_one_size(const GpuDeviceInfo *info, const Properties *all) {
  if (info->vendor == APPLE) return true;
  if (all->sizes.minSubgroupSize > 0 || all->v12.driverID == VK_DRIVER_ID_MOLTENVK) return false;
  return info->adapter.kind == GPU_CPU || info->vendor == NVIDIA || info->vendor == AMD ||
         info->vendor == ARM;
}

static void read_subgroup_sizes(GpuDeviceInfo *info, const Properties *all) {
  GpuLimits *limits = &info->limits;
  limits->subgroup_size = limits->min_subgroup_size = limits->max_subgroup_size = all->v11.subgroupSize;
  if (!is_known_to_have_one_size(info, all)) {
    limits->min_subgroup_size = (uint32_t)gpu_max(all->sizes.minSubgroupSize, 1);
    limits->max_subgroup_size = (uint32_t)gpu_max(all->sizes.maxSubgroupSize, limits->subgroup_size);
  }
  // The limit binds only a kernel whose size is pinned, which takes a choice of sizes.
  bool is_bound =
      limits->min_subgroup_size < limits->max_subgroup_size && all->sizes.maxComputeWorkgroupSubgroups;
  limits->workgroup_subgroups =
      is_bound ? all->sizes.maxComputeWorkgroupSubgroups : limits->workgroup_threads;
}

static void read_limits(GpuDevice *device, const Properties *all) {
  const VkPhysicalDeviceLimits *given = &all->core.properties.limits;
  GpuLimits *limits = &device->info.limits;
  uint64_t largest_buffer = all->buffers.maxBufferSize ? all->buffers.maxBufferSize : UINT64_MAX;
  limits->buffer_size =
      gpu_min(all->v11.maxMemoryAllocationSize, largest_buffer) / GPU_ALIGNMENT * GPU_ALIGNMENT;
  limits->workgroup_threads = given->maxComputeWorkGroupInvocations;
  memcpy(limits->workgroup_size, given->maxComputeWorkGroupSize, sizeof limits->workgroup_size);
  memcpy(limits->workgroup_count, given->maxComputeWorkGroupCount, sizeof limits->workgroup_count);
  limits->shared_memory = given->maxComputeSharedMemorySize;
  limits->push_constants = (uint32_t)gpu_min(given->maxPushConstantsSize, GPU_MAX_PUSH_SIZE);
  device->driver_limits = *given;
  read_subgroup_sizes(&device->info, all);
}

// How many images can be both loaded and sampled by a kernel that uses the table of images.
static uint32_t count_image_descriptors(const VkPhysicalDeviceVulkan12Properties *v12) {
  const uint32_t limits[] = {
      v12->maxPerStageDescriptorUpdateAfterBindStorageImages,
      v12->maxPerStageDescriptorUpdateAfterBindSampledImages,
      v12->maxDescriptorSetUpdateAfterBindStorageImages,
      v12->maxDescriptorSetUpdateAfterBindSampledImages,
      v12->maxPerStageUpdateAfterBindResources / 2,
      v12->maxUpdateAfterBindDescriptorsInAllPools / 2,
  };
  uint64_t samplers = gpu_min(v12->maxPerStageDescriptorUpdateAfterBindSamplers,
                              v12->maxDescriptorSetUpdateAfterBindSamplers);
  uint32_t least = samplers < FEWEST_SAMPLERS ? 0 : UINT32_MAX;
  for (size_t i = 0; i < GPU_COUNT_OF(limits); i++) least = (uint32_t)gpu_min(least, limits[i]);
  return least;
}

// Vulkan asks for a barrier before the host reads what the GPU wrote. NVIDIA's driver flushes for the host
// whenever it signals a semaphore, and the barrier only adds 3 us to each wait. That is not known of its
// integrated GPUs. docs/devices.md has the evidence.
static bool needs_host_barrier(const GpuDeviceInfo *info, const Properties *all) {
  return all->v12.driverID != VK_DRIVER_ID_NVIDIA_PROPRIETARY || info->adapter.kind != GPU_DISCRETE;
}

GpuTraits gpu_properties_read(GpuDevice *device, const GpuExtensions *extensions) {
  Properties all;
  ask(device, extensions, &all);
  read_identity(device, &all);
  read_limits(device, &all);
  device->image_descriptors = count_image_descriptors(&all.v12);
  device->preserved_widths = 16 * all.v12.shaderSignedZeroInfNanPreserveFloat16 +
                             32 * all.v12.shaderSignedZeroInfNanPreserveFloat32 +
                             64 * all.v12.shaderSignedZeroInfNanPreserveFloat64;
  const GpuLimits *limits = &device->info.limits;
  GpuTraits traits = {.operations = all.v11.subgroupSupportedOperations};
  bool can_pin = all.sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
  if (!can_pin && limits->min_subgroup_size < limits->max_subgroup_size)
    traits.ruled_out |= GPU_FEATURE_BIT(GPU_SUBGROUP_SIZE_CONTROL);
  if (device->image_descriptors < FEWEST_IMAGE_DESCRIPTORS)
    traits.ruled_out |= GPU_FEATURE_BIT(GPU_IMAGE_ARRAYS);
  if (!all.v12.shaderSignedZeroInfNanPreserveFloat32)
    traits.ruled_out |= GPU_FEATURE_BIT(GPU_NAN_PRESERVATION);
  if (needs_host_barrier(&device->info, &all)) traits.ruled_out |= GPU_FEATURE_BIT(GPU_IMPLICIT_HOST_BARRIER);
  return traits;
}
