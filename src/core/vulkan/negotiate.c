#include "core/vulkan/negotiate.h"
#include "core/base/util.h"
#include "core/vulkan/context.h"
#include "core/vulkan/host_features.h"
#include "core/vulkan/matrices.h"
#include "core/vulkan/process.h"
#include "core/vulkan/properties.h"

#include <stdio.h>
#include <string.h>

typedef GpucomputeFeatures FeatureBits;

enum { MAX_FEATURE_BITS = 7, MAX_QUEUE_FAMILIES = 16 };

#define PORTABILITY_SUBSET "VK_KHR_portability_subset" // which the headers keep among the provisional ones
#define BIT(member) offsetof(FeatureBits, member)
#define FLOAT_ATOMIC(member)                                                                                 \
  { .bits = {BIT(atomics.member)}, .extension = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME }

// What each feature takes: all of its feature bits, subgroup operations, earlier features and extension.
// properties.c may rule it out all the same.
static const struct {
  size_t bits[MAX_FEATURE_BITS];
  GpuFeatureSet needs;
  const char *extension;
  VkSubgroupFeatureFlags operations;
  bool is_in_vulkan13; // where a host can have it without naming the extension
} recipes[GPU_FEATURE_COUNT] = {
    [GPU_FLOAT64] = {.bits = {BIT(core.features.shaderFloat64)}},
    [GPU_FLOAT16] = {.bits = {BIT(v12.shaderFloat16), BIT(v11.storageBuffer16BitAccess)}},
    [GPU_INT64] = {.bits = {BIT(core.features.shaderInt64)}},
    [GPU_INT16] = {.bits = {BIT(core.features.shaderInt16), BIT(v11.storageBuffer16BitAccess)}},
    [GPU_INT8] = {.bits = {BIT(v12.shaderInt8), BIT(v12.storageBuffer8BitAccess)}},
    [GPU_BUFFER_FLOAT_ATOMICS] = FLOAT_ATOMIC(shaderBufferFloat32Atomics),
    [GPU_BUFFER_FLOAT_ATOMIC_ADD] = FLOAT_ATOMIC(shaderBufferFloat32AtomicAdd),
    [GPU_SHARED_FLOAT_ATOMICS] = FLOAT_ATOMIC(shaderSharedFloat32Atomics),
    [GPU_SHARED_FLOAT_ATOMIC_ADD] = FLOAT_ATOMIC(shaderSharedFloat32AtomicAdd),
    [GPU_IMAGE_FLOAT_ATOMICS] = FLOAT_ATOMIC(shaderImageFloat32Atomics),
    [GPU_IMAGE_FLOAT_ATOMIC_ADD] = FLOAT_ATOMIC(shaderImageFloat32AtomicAdd),
    [GPU_FLOAT_ATOMICS] = {.needs = GPU_FEATURE_RANGE(GPU_BUFFER_FLOAT_ATOMICS, GPU_SHARED_FLOAT_ATOMIC_ADD)},
    [GPU_BUFFER_FLOAT64_ATOMICS] = FLOAT_ATOMIC(shaderBufferFloat64Atomics),
    [GPU_BUFFER_FLOAT64_ATOMIC_ADD] = FLOAT_ATOMIC(shaderBufferFloat64AtomicAdd),
    [GPU_SHARED_FLOAT64_ATOMICS] = FLOAT_ATOMIC(shaderSharedFloat64Atomics),
    [GPU_SHARED_FLOAT64_ATOMIC_ADD] = FLOAT_ATOMIC(shaderSharedFloat64AtomicAdd),
    [GPU_FLOAT64_ATOMICS] = {.needs = GPU_FEATURE_RANGE(GPU_BUFFER_FLOAT64_ATOMICS,
                                                        GPU_SHARED_FLOAT64_ATOMIC_ADD)},
    [GPU_BUFFER_INT64_ATOMICS] = {.bits = {BIT(v12.shaderBufferInt64Atomics)}},
    [GPU_SHARED_INT64_ATOMICS] = {.bits = {BIT(v12.shaderSharedInt64Atomics)}},
    [GPU_INT64_ATOMICS] = {.needs = GPU_FEATURE_RANGE(GPU_BUFFER_INT64_ATOMICS, GPU_SHARED_INT64_ATOMICS)},
    [GPU_IMAGE_ARRAYS] = {.bits = {BIT(v12.runtimeDescriptorArray), BIT(v12.descriptorBindingPartiallyBound),
                                   BIT(v12.shaderStorageImageArrayNonUniformIndexing),
                                   BIT(v12.shaderSampledImageArrayNonUniformIndexing),
                                   BIT(v12.descriptorBindingStorageImageUpdateAfterBind),
                                   BIT(v12.descriptorBindingSampledImageUpdateAfterBind),
                                   BIT(v12.descriptorBindingUpdateUnusedWhilePending)}},
    [GPU_EXTENDED_IMAGE_FORMATS] = {.bits = {BIT(core.features.shaderStorageImageExtendedFormats)}},
    [GPU_UNFORMATTED_IMAGE_READS] = {.bits = {BIT(core.features.shaderStorageImageReadWithoutFormat)}},
    [GPU_UNFORMATTED_IMAGE_WRITES] = {.bits = {BIT(core.features.shaderStorageImageWriteWithoutFormat)}},
    [GPU_ROBUST_IMAGES] = {.bits = {BIT(images.robustImageAccess)},
                           .extension = VK_EXT_IMAGE_ROBUSTNESS_EXTENSION_NAME,
                           .is_in_vulkan13 = true},
    [GPU_UNIFORM_16BIT] = {.bits = {BIT(v11.storageBuffer16BitAccess),
                                    BIT(v11.uniformAndStorageBuffer16BitAccess),
                                    BIT(v11.storagePushConstant16)}},
    [GPU_UNIFORM_8BIT] = {.bits = {BIT(v12.storageBuffer8BitAccess),
                                   BIT(v12.uniformAndStorageBuffer8BitAccess),
                                   BIT(v12.storagePushConstant8)}},
    [GPU_MEMORY_MODEL] = {.bits = {BIT(v12.vulkanMemoryModel), BIT(v12.vulkanMemoryModelDeviceScope)}},
    [GPU_VARIABLE_POINTERS] = {.bits = {BIT(v11.variablePointers), BIT(v11.variablePointersStorageBuffer)}},
    [GPU_SUBGROUP_VOTE] = {.operations = VK_SUBGROUP_FEATURE_VOTE_BIT},
    [GPU_SUBGROUP_ARITHMETIC] = {.operations = VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
    [GPU_SUBGROUP_BALLOT] = {.operations = VK_SUBGROUP_FEATURE_BALLOT_BIT},
    [GPU_SUBGROUP_SHUFFLE] = {.operations =
                                  VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT},
    [GPU_SUBGROUP_CLUSTERED] = {.operations = VK_SUBGROUP_FEATURE_CLUSTERED_BIT},
    [GPU_SUBGROUP_QUAD] = {.operations = VK_SUBGROUP_FEATURE_QUAD_BIT},
    [GPU_SUBGROUP_PARTITION] = {.operations = VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV,
                                .extension = VK_NV_SHADER_SUBGROUP_PARTITIONED_EXTENSION_NAME},
    [GPU_SUBGROUP_EXTENDED_TYPES] = {.bits = {BIT(v12.shaderSubgroupExtendedTypes)}},
    [GPU_SUBGROUP_SIZE_CONTROL] = {.bits = {BIT(sizes.subgroupSizeControl), BIT(sizes.computeFullSubgroups)},
                                   .extension = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
                                   .is_in_vulkan13 = true},
    [GPU_HOST_MEMORY] = {.extension = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME},
    [GPU_MATRIX_UNITS] = {.bits = {BIT(matrices.bits[0])},
                          .needs =
                              GPU_FEATURE_BIT(GPU_MEMORY_MODEL) | GPU_FEATURE_BIT(GPU_SUBGROUP_SIZE_CONTROL),
                          .extension = GPU_MATRIX_EXTENSION},
    [GPU_COOPERATIVE_MATRIX] = {.needs = GPU_FEATURE_BIT(GPU_MATRIX_UNITS)},
    [GPU_COOPERATIVE_MATRIX_NV] = {.bits = {BIT(nv_matrices.cooperativeMatrix)},
                                   .needs = GPU_FEATURE_BIT(GPU_MEMORY_MODEL),
                                   .extension = VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME},
    [GPU_COOPERATIVE_MATRIX_NV2] = {.bits = {BIT(nv_matrices2.bits[0]), BIT(nv_matrices2.bits[1]),
                                             BIT(nv_matrices2.bits[2]), BIT(nv_matrices2.bits[3]),
                                             BIT(nv_matrices2.bits[4]), BIT(nv_matrices2.bits[5]),
                                             BIT(nv_matrices2.bits[6])},
                                    .needs = GPU_FEATURE_BIT(GPU_COOPERATIVE_MATRIX),
                                    .extension = GPU_MATRIX2_EXTENSION},
};

static const struct {
  size_t offset;
  const char *name;
} baseline[] = {
    {BIT(v12.bufferDeviceAddress), "bufferDeviceAddress"},
    {BIT(v12.scalarBlockLayout), "scalarBlockLayout"},
    {BIT(v12.timelineSemaphore), "timelineSemaphore"},
};

// What existing shaders rely on without declaring it. Each is switched on where the device has it.
static const size_t optional_features[] = {
    BIT(core.features.robustBufferAccess), // bounds descriptors, not addresses
    BIT(core.features.shaderUniformBufferArrayDynamicIndexing),
    BIT(core.features.shaderStorageBufferArrayDynamicIndexing),
    BIT(core.features.shaderSampledImageArrayDynamicIndexing),
    BIT(core.features.shaderStorageImageArrayDynamicIndexing),
    BIT(v12.uniformBufferStandardLayout),
    BIT(v12.subgroupBroadcastDynamicId),
};

static VkBool32 *bit_at(FeatureBits *bits, size_t offset) {
  return (VkBool32 *)((char *)bits + offset);
}

// Chains the structures, leaving out those whose extension none of `features` brings.
static void chain_feature_bits(FeatureBits *bits, GpuFeatureSet features) {
  bits->core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  bits->v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
  bits->v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
  bits->atomics.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT;
  bits->sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT;
  bits->images.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES_EXT;
  bits->matrices.sType = GPU_MATRIX_FEATURES;
  bits->nv_matrices.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_NV;
  bits->nv_matrices2.sType = GPU_MATRIX2_FEATURES;
  bits->core.pNext = &bits->v11;
  bits->v11.pNext = &bits->v12;
  void **tail = &bits->v12.pNext;
#define LINK(member, wanted)                                                                                 \
  if (features & (wanted)) *tail = &bits->member, tail = &bits->member.pNext
  LINK(atomics, GPU_FEATURE_RANGE(GPU_BUFFER_FLOAT_ATOMICS, GPU_FLOAT64_ATOMICS));
  LINK(images, GPU_FEATURE_BIT(GPU_ROBUST_IMAGES));
  LINK(matrices, GPU_FEATURE_BIT(GPU_MATRIX_UNITS));
  LINK(nv_matrices, GPU_FEATURE_BIT(GPU_COOPERATIVE_MATRIX_NV));
  LINK(nv_matrices2, GPU_FEATURE_BIT(GPU_COOPERATIVE_MATRIX_NV2));
  LINK(sizes, GPU_FEATURE_BIT(GPU_SUBGROUP_SIZE_CONTROL));
}

static bool host_has_extension(const VkDeviceCreateInfo *host, GpuFeature feature) {
  for (uint32_t i = 0; i < host->enabledExtensionCount; i++) {
    if (strcmp(host->ppEnabledExtensionNames[i], recipes[feature].extension) == 0) return true;
  }
  return recipes[feature].is_in_vulkan13;
}

// The features that lack nothing, unless it is their bits. `host` is how a host made the device, or NULL.
static GpuStatus find_candidates(GpuDevice *device, const VkDeviceCreateInfo *host,
                                 GpuFeatureSet *candidates) {
  // A host's instance may be older than its device.
  if (device->info.adapter.api_version < VK_API_VERSION_1_2 || !device->instance.vkGetPhysicalDeviceFeatures2)
    return GPU_FAIL(&device->error, GPU_FAILED, "%s lacks Vulkan 1.2, which a newer driver may have",
                    device->info.adapter.name);
  GpuExtensions extensions = {0};
  GpuStatus status = gpu_extensions_list(device, &extensions);
  GpuTraits traits = gpu_properties_read(device, &extensions);
  *candidates = ~(traits.ruled_out | gpu_matrices_unusable(device));
  for (GpuFeature feature = 0; feature < GPU_FEATURE_COUNT; feature++) {
    const char *extension = recipes[feature].extension;
    bool is_there = !extension || (host ? host_has_extension(host, feature)
                                        : gpu_extensions_include(&extensions, extension));
    if (!is_there || (recipes[feature].operations & ~traits.operations))
      *candidates &= ~GPU_FEATURE_BIT(feature);
  }
  device->is_subset = gpu_extensions_include(&extensions, PORTABILITY_SUBSET);
  free(extensions.items);
  return status;
}

// `lack` words the message about a missing part of the baseline.
static GpuStatus choose_features(GpuDevice *device, GpuFeatureSet candidates, FeatureBits offered,
                                 const char *lack, FeatureBits *enabled) {
  for (size_t i = 0; i < GPU_COUNT_OF(baseline); i++) {
    if (!*bit_at(&offered, baseline[i].offset)) {
      return GPU_FAIL(&device->error, GPU_FAILED, "%s %s %s", device->info.adapter.name, lack,
                      baseline[i].name);
    }
    *bit_at(enabled, baseline[i].offset) = VK_TRUE;
  }
  for (size_t i = 0; i < GPU_COUNT_OF(optional_features); i++)
    *bit_at(enabled, optional_features[i]) = *bit_at(&offered, optional_features[i]);
  for (int feature = 0; feature < GPU_FEATURE_COUNT; feature++) {
    const size_t *bits = recipes[feature].bits;
    bool usable =
        (candidates & GPU_FEATURE_BIT(feature)) && !(recipes[feature].needs & ~device->info.features);
    for (int i = 0; i < MAX_FEATURE_BITS && bits[i]; i++) usable = usable && *bit_at(&offered, bits[i]);
    if (!usable) continue;
    for (int i = 0; i < MAX_FEATURE_BITS && bits[i]; i++) *bit_at(enabled, bits[i]) = VK_TRUE;
    device->info.features |= GPU_FEATURE_BIT(feature);
  }
  chain_feature_bits(enabled, device->info.features);
  gpu_matrices_list(device);
  return GPU_OK;
}

// The best that can compute, from `first` to `last`.
static GpuStatus choose_queue_family(GpuDevice *device, uint32_t first, uint32_t last) {
  VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
  uint32_t count = MAX_QUEUE_FAMILIES;
  device->instance.vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
  int best_merit = 0;
  for (uint32_t i = first; i < count && i <= last; i++) {
    // A queue without graphics answers a few microseconds sooner, and leaves the other to any renderer.
    int merit =
        1 + 2 * (families[i].timestampValidBits > 0) + !(families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT);
    if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) || merit <= best_merit) continue;
    best_merit = merit;
    device->queue_family = i;
    device->timestamp_bits = families[i].timestampValidBits;
  }
  if (best_merit > 0) return GPU_OK;
  return GPU_FAIL(&device->error, GPU_FAILED, "%s has no compute queue", device->info.adapter.name);
}

static uint32_t list_extensions(GpuFeatureSet features, const char **names) {
  uint32_t count = 0;
  for (int feature = 0; feature < GPU_FEATURE_COUNT; feature++) {
    const char *name = recipes[feature].extension;
    if (!name || !(features & GPU_FEATURE_BIT(feature))) continue;
    if (count == 0 || strcmp(names[count - 1], name) != 0) names[count++] = name;
  }
  return count;
}

GpuStatus gpu_negotiate_requirements(GpuDevice *device, GpuFeatureSet without,
                                     GpucomputeWishes *requirements) {
  GpuFeatureSet candidates;
  GPU_TRY(find_candidates(device, NULL, &candidates));
  candidates &= ~gpu_features_with_dependents(without);
  FeatureBits offered = {0};
  chain_feature_bits(&offered, candidates);
  device->instance.vkGetPhysicalDeviceFeatures2(device->physical, &offered.core);
  *requirements = (GpucomputeWishes){0};
  GPU_TRY(choose_features(device, candidates, offered, "lacks the Vulkan feature", &requirements->features));
  requirements->extension_count = list_extensions(device->info.features, requirements->extensions);
  if (device->is_subset) requirements->extensions[requirements->extension_count++] = PORTABILITY_SUBSET;
  return GPU_OK;
}

GpuStatus gpu_negotiate_check(GpuDevice *device) {
  GpucomputeWishes requirements;
  GPU_TRY(gpu_negotiate_requirements(device, 0, &requirements));
  return choose_queue_family(device, 0, UINT32_MAX);
}

GpuStatus gpu_negotiate_hosted(GpuDevice *device, const GpucomputeDevice *host) {
  GpuFeatureSet candidates;
  GPU_TRY(find_candidates(device, host->create_info, &candidates));
  FeatureBits offered = gpu_host_features(host->create_info), used = {0};
  GPU_TRY(choose_features(device, candidates, offered, "was opened without the Vulkan 1.2 feature", &used));
  GPU_TRY(choose_queue_family(device, host->queue_family, host->queue_family));
  device->handle = host->device;
  gpu_process_load_device_table(&device->vk, host->device, device->instance.vkGetDeviceProcAddr);
  return GPU_OK;
}

GpuStatus gpu_negotiate_device(GpuDevice *device, GpuFeatureSet without) {
  GpucomputeWishes requirements;
  GPU_TRY(gpu_negotiate_requirements(device, without, &requirements));
  GPU_TRY(choose_queue_family(device, 0, UINT32_MAX));
  const float priority = 1;
  VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   .queueFamilyIndex = device->queue_family,
                                   .queueCount = 1,
                                   .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                             .pNext = &requirements.features.core,
                             .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queue,
                             .enabledExtensionCount = requirements.extension_count,
                             .ppEnabledExtensionNames = requirements.extensions};
  VkDevice handle;
  char doing[GPU_NAME_SIZE + sizeof "opening "];
  (void)snprintf(doing, sizeof doing, "opening %s", device->info.adapter.name);
  GPU_TRY(gpu_check(device, device->instance.vkCreateDevice(device->physical, &info, NULL, &handle), doing));
  device->handle = handle;
  gpu_process_load_device_table(&device->vk, handle, device->instance.vkGetDeviceProcAddr);
  return GPU_OK;
}
