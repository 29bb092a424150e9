#include "core/pipeline/descriptor_layout.h"
#include "core/base/util.h"
#include "core/pipeline/image_table.h"
#include "core/pipeline/sampler.h"
#include "core/types/abi.h"
#include "core/vulkan/context.h"

#include <inttypes.h>
#include <string.h>

#define LIMIT(name) offsetof(VkPhysicalDeviceLimits, maxPerStage##name)
#define KIND(kind) (1U << (kind))

const VkDescriptorType gpu_descriptor_types[GPU_BINDING_KINDS] = {
    [GPU_STORAGE_BLOCK] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [GPU_UNIFORM_BLOCK] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [GPU_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [GPU_TEXTURE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [GPU_BARE_TEXTURE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [GPU_BARE_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
};

static const struct {
  const char *what;
  uint32_t kinds;
  size_t limit;
} quotas[] = {
    {"storage and uniform blocks", KIND(GPU_STORAGE_BLOCK), LIMIT(DescriptorStorageBuffers)},
    {"uniform blocks", KIND(GPU_UNIFORM_BLOCK), LIMIT(DescriptorUniformBuffers)},
    {"storage images", KIND(GPU_STORAGE_IMAGE), LIMIT(DescriptorStorageImages)},
    {"textures", KIND(GPU_TEXTURE) | KIND(GPU_BARE_TEXTURE), LIMIT(DescriptorSampledImages)},
    {"samplers", KIND(GPU_TEXTURE) | KIND(GPU_BARE_SAMPLER), LIMIT(DescriptorSamplers)},
    {"blocks and images", ~KIND(GPU_BARE_SAMPLER), LIMIT(Resources)},
};

GpuStatus gpu_pipeline_layout_create(GpuDevice *device, const VkDescriptorSetLayout *sets, uint32_t set_count,
                                     VkPipelineLayout *created) {
  VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                              .size = device->info.limits.push_constants};
  VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                     .setLayoutCount = set_count,
                                     .pSetLayouts = sets,
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &push};
  VkPipelineLayout layout;
  GPU_TRY(gpu_check(device, device->vk.vkCreatePipelineLayout(device->handle, &info, NULL, &layout),
                    "making a pipeline layout"));
  *created = layout;
  return GPU_OK;
}

static GpuStatus check_quotas(GpuDevice *device, const GpuBindingList *list) {
  for (size_t quota = 0; quota < GPU_COUNT_OF(quotas); quota++) {
    uint32_t limit;
    uint64_t total = 0;
    memcpy(&limit, (const char *)&device->driver_limits + quotas[quota].limit, sizeof limit);
    if (list->uses_image_table) limit = (uint32_t)gpu_min(limit, gpu_image_table_leaves(device));
    for (uint32_t i = 0; i < list->count; i++) {
      if (quotas[quota].kinds & KIND(list->bindings[i].kind)) total += list->bindings[i].count;
    }
    if (total <= limit) continue;
    return GPU_FAIL(&device->error, GPU_MISUSE, "needs %" PRIu64 " %s, past the device's limit of %u", total,
                    quotas[quota].what, limit);
  }
  return GPU_OK;
}

static GpuStatus create_set_layout(GpuDevice *device, GpuDescriptorLayout *descriptors) {
  VkDescriptorSetLayoutBinding *bindings = calloc(descriptors->count + 1, sizeof *bindings);
  if (!bindings) return GPU_NO_HOST_MEMORY(&device->error);
  for (uint32_t i = 0; i < descriptors->count; i++) {
    const GpuBinding *binding = &descriptors->bindings[i];
    bindings[i] = (VkDescriptorSetLayoutBinding){i, gpu_descriptor_types[binding->kind], binding->count,
                                                 VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  }
  VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                          .bindingCount = descriptors->count,
                                          .pBindings = bindings};
  VkDescriptorSetLayout created;
  VkResult result = device->vk.vkCreateDescriptorSetLayout(device->handle, &info, NULL, &created);
  free(bindings);
  if (result == VK_SUCCESS) descriptors->set_layout = created;
  return gpu_check(device, result, "preparing descriptors");
}

static GpuStatus init(GpuDevice *device, GpuDescriptorLayout *descriptors) {
  GPU_TRY(descriptors->uses_image_table ? gpu_image_table_start(device) : gpu_samplers_start(device));
  return create_set_layout(device, descriptors);
}

GpuStatus gpu_descriptor_layout_complete(GpuDevice *device, GpuDescriptorLayout *descriptors) {
  VkDescriptorSetLayout sets[] = {descriptors->set_layout, [GPU_IMAGE_TABLE_SET] =
                                                               device->image_table->layout};
  return gpu_pipeline_layout_create(device, sets, 1 + descriptors->uses_image_table,
                                    &descriptors->pipeline_layout);
}

GpuStatus gpu_descriptor_layout_create(GpuDevice *device, const GpuBindingList *list,
                                       GpuDescriptorLayout **created) {
  GPU_TRY(check_quotas(device, list));
  GpuDescriptorLayout *descriptors = calloc(1, sizeof *descriptors + list->count * sizeof(GpuBinding));
  if (!descriptors) return GPU_NO_HOST_MEMORY(&device->error);
  descriptors->uses_image_table = list->uses_image_table;
  descriptors->count = list->count;
  for (uint32_t i = 0; i < list->count; i++) descriptors->bindings[i] = list->bindings[i];
  GpuStatus status = init(device, descriptors);
  if (status == GPU_OK) {
    *created = descriptors;
  } else {
    gpu_descriptor_layout_destroy(device, descriptors);
  }
  return status;
}

void gpu_descriptor_layout_stop(GpuDevice *device, GpuDescriptorLayout *descriptors) {
  if (!descriptors->set_layout) return;
  for (const GpuDescriptorPool *pool = descriptors->pools; pool; pool = pool->next)
    device->vk.vkDestroyDescriptorPool(device->handle, pool->handle, NULL);
  device->vk.vkDestroyPipelineLayout(device->handle, descriptors->pipeline_layout, NULL);
  device->vk.vkDestroyDescriptorSetLayout(device->handle, descriptors->set_layout, NULL);
  descriptors->set_layout = VK_NULL_HANDLE;
}

void gpu_descriptor_layout_destroy(GpuDevice *device, GpuDescriptorLayout *descriptors) {
  gpu_descriptor_layout_stop(device, descriptors);
  for (GpuDescriptorPool *pool = descriptors->pools, *next; pool; pool = next) {
    next = pool->next;
    free(pool);
  }
  free(descriptors);
}
