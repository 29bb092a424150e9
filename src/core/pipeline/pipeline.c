#include "core/pipeline/pipeline.h"
#include "core/pipeline/pipeline_cache.h"
#include "core/pipeline/table_buffer.h"
#include "core/spirv/array_accesses.h"
#include "core/spirv/capabilities.h"
#include "core/spirv/footprint.h"
#include "core/spirv/inlining.h"
#include "core/spirv/matrices.h"
#include "core/spirv/specials.h"
#include "core/spirv/stand_ins.h"
#include "core/vulkan/context.h"
#include "core/vulkan/queue.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char doing[] = "building a kernel";

static GpuSpirv module_of(const GpuPipelineOptions *options) {
  return (GpuSpirv){(uint32_t *)options->words, options->word_count};
}

static bool has_stand_ins(const GpuDevice *device, const GpuSpirv *module) {
  return (device->info.features & GPU_FEATURE_BIT(GPU_MATRIX_UNITS)) &&
         device->info.limits.matrix_shape[0] > 0 && gpu_spirv_has_stand_ins(module);
}

static GpuStatus check_matrices(const GpuDevice *device, GpuSpirv module, GpuError *error) {
  bool is_flexible = device->info.features & GPU_FEATURE_BIT(GPU_COOPERATIVE_MATRIX_NV2);
  if (has_stand_ins(device, &module)) return GPU_OK;
  return gpu_spirv_check_matrices(&module, &device->matrix_products, is_flexible, error);
}

GpuStatus gpu_pipeline_check_subgroups(const GpuDevice *device, uint32_t size, uint64_t threads,
                                       GpuError *error) {
  const GpuLimits *limits = &device->info.limits;
  if (size == 0) return GPU_OK;
  if (!gpu_has_fixed_subgroups(&device->info))
    return size == limits->subgroup_size ? GPU_OK : gpu_feature_refuse(GPU_SUBGROUP_SIZE_CONTROL, error);
  if (threads <= (uint64_t)size * limits->workgroup_subgroups) return GPU_OK;
  return GPU_FAIL(error, GPU_MISUSE,
                  "has %" PRIu64
                  " threads in subgroups of %u, past the device's limit of %u subgroups in a workgroup",
                  threads, size, limits->workgroup_subgroups);
}

// Of a kernel. A shader may give its size in other ways, and checks for itself.
static uint64_t count_threads(GpuSpirv module) {
  GPU_EACH_INSTRUCTION(at, &module) {
    if (gpu_spirv_opcode(at) == SpvOpExecutionMode && at[2] == SpvExecutionModeLocalSize)
      return (uint64_t)at[3] * at[4] * at[5];
  }
  return 1;
}

GpuStatus gpu_pipeline_check(const GpuDevice *device, const GpuPipelineOptions *options, GpuError *error) {
  GPU_TRY(gpu_features_check_spirv(device->info.features, options->words, options->word_count, error));
  GPU_TRY(gpu_footprint_check(&device->info.limits, options->words, options->word_count, error));
  if (!options->entry)
    GPU_TRY(gpu_pipeline_check_subgroups(device, options->subgroup_size, count_threads(module_of(options)),
                                         error));
  GPU_TRY(check_matrices(device, module_of(options), error));
  return gpu_inlining_check(options->words, options->word_count, error);
}

GpuStatus gpu_pipeline_prepare(GpuDevice *device, const GpuPipelineOptions *options, GpuPipeline **prepared) {
  GpuPipeline *pipeline = malloc(sizeof *pipeline + options->fault_texts_size);
  if (!pipeline) return GPU_NO_HOST_MEMORY(&device->error);
  *pipeline = (GpuPipeline){.device = device,
                            .layout = device->pipelines->plain_layout,
                            .owners = 1,
                            .geometry = options->geometry,
                            .effects = options->effects,
                            .is_builtin = options->is_builtin,
                            .is_pending = options->is_pending,
                            .prints = options->prints,
                            .reads_inputs_late = options->reads_inputs_late,
                            .fault_texts = (char *)(pipeline + 1),
                            .fault_texts_size = options->fault_texts_size};
  (void)snprintf(pipeline->name, sizeof pipeline->name, "%s", options->name);
  memcpy(pipeline->fault_texts, options->fault_texts, options->fault_texts_size);
  *prepared = pipeline;
  if (options->bindings.count == 0 && !options->bindings.uses_image_table) return GPU_OK;
  GpuStatus status = gpu_descriptor_layout_create(device, &options->bindings, &pipeline->descriptors);
  // NVIDIA's driver takes 3 ms over that, and a pending pipeline gets its worker's anyway.
  if (status == GPU_OK && !options->is_pending)
    status = gpu_descriptor_layout_complete(device, pipeline->descriptors);
  if (status == GPU_OK) {
    pipeline->layout = pipeline->descriptors->pipeline_layout;
  } else {
    gpu_pipeline_finish(prepared, status);
  }
  return status;
}

static GpuStatus compile(GpuPipeline *pipeline, const GpuPipelineOptions *options, GpuError *error) {
  GpuDevice *device = pipeline->device;
  VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                   .codeSize = options->word_count * sizeof(uint32_t),
                                   .pCode = options->words};
  VkShaderModule module;
  VkResult result = device->vk.vkCreateShaderModule(device->handle, &code, NULL, &module);
  if (result != VK_SUCCESS) return gpu_vulkan_status(result, doing, error);
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT size = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
      .requiredSubgroupSize = options->subgroup_size};
  const GpuLimits *limits = &device->info.limits;
  bool has_control = device->info.features & GPU_FEATURE_BIT(GPU_SUBGROUP_SIZE_CONTROL);
  bool pins_size =
      has_control && options->subgroup_size && limits->min_subgroup_size < limits->max_subgroup_size;
  bool fills = has_control && options->full_subgroups;
  VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = pins_size ? &size : NULL,
                .flags = fills ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT : 0,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = options->entry ? options->entry : "main"},
      .layout = pipeline->layout,
  };
  result = gpu_pipeline_cache_build(device, options, &info, &pipeline->handle);
  device->vk.vkDestroyShaderModule(device->handle, module, NULL);
  GpuStatus status = result == VK_SUCCESS ? GPU_OK : gpu_vulkan_status(result, doing, error);
  if (result == VK_ERROR_UNKNOWN) // as NVIDIA's driver answers
    gpu_error_append(error, "; one cause is that a thread's arrays and their copies take about 16 KiB");
  return status;
}

// The edits that depend on the device.
static GpuStatus fit_to_device(GpuPipeline *pipeline, GpuSpirv *module, GpuError *error) {
  GpuDevice *device = pipeline->device;
  bool preserves = device->info.features & GPU_FEATURE_BIT(GPU_NAN_PRESERVATION);
  GPU_TRY(gpu_table_buffer_fill(device, &pipeline->tables, module, error));
  GpuStatus status = gpu_spirv_keep_specials(module, preserves ? device->preserved_widths : 0);
  if (status == GPU_OK && has_stand_ins(device, module))
    status = gpu_spirv_replace_stand_ins(module, device->info.limits.matrix_shape);
  if (status == GPU_OK && device->info.is_over_metal) status = gpu_spirv_split_array_accesses(module);
  return status == GPU_OK ? GPU_OK : GPU_NO_HOST_MEMORY(error);
}

GpuStatus gpu_pipeline_compile(GpuPipeline *pipeline, const GpuPipelineOptions *options, GpuError *error) {
  GpuSpirv given = module_of(options), module = gpu_spirv_copy(&given);
  if (!module.words) return GPU_NO_HOST_MEMORY(error);
  GpuStatus status = fit_to_device(pipeline, &module, error);
  GpuPipelineOptions fitted = *options;
  fitted.words = module.words;
  fitted.word_count = module.count;
  if (status == GPU_OK) status = compile(pipeline, &fitted, error);
  free(module.words);
  return status;
}

void gpu_pipeline_finish(GpuPipeline **prepared, GpuStatus status) {
  GpuPipeline *pipeline = *prepared;
  GpuDevice *device = pipeline->device;
  if (status == GPU_LOST) device->state = GPU_DEVICE_LOST;
  if (status != GPU_OK) {
    if (pipeline->descriptors) gpu_descriptor_layout_destroy(device, pipeline->descriptors);
    gpu_table_buffer_free(device, &pipeline->tables);
    free(pipeline);
    *prepared = NULL;
    return;
  }
  pipeline->id = device->pipelines->last_id = gpu_pipelines_next_id(device->pipelines);
  pipeline->next = device->pipelines->first;
  if (pipeline->next) pipeline->next->previous = pipeline;
  device->pipelines->first = pipeline;
  gpu_device_retain(device);
}

GpuStatus gpu_pipeline_create(GpuDevice *device, const GpuPipelineOptions *options, GpuPipeline **created) {
  GPU_TRY(gpu_device_check_usable(device));
  GPU_TRY(gpu_pipeline_check(device, options, &device->error));
  GPU_TRY(gpu_pipeline_prepare(device, options, created));
  GpuStatus status = gpu_pipeline_compile(*created, options, &device->error);
  gpu_pipeline_finish(created, status);
  return status;
}

static void destroy(GpuDevice *device, GpuRetired *retired) {
  GpuPipeline *pipeline = (GpuPipeline *)retired;
  if (pipeline->handle) device->vk.vkDestroyPipeline(device->handle, pipeline->handle, NULL);
  if (pipeline->descriptors) gpu_descriptor_layout_destroy(device, pipeline->descriptors);
  gpu_table_buffer_free(device, &pipeline->tables);
  *(pipeline->previous ? &pipeline->previous->next : &device->pipelines->first) = pipeline->next;
  if (pipeline->next) pipeline->next->previous = pipeline->previous;
  if (pipeline->task) pipeline->task->destroy(device, pipeline->task);
  free(pipeline);
  gpu_device_drop(device);
}

void gpu_pipeline_retain(GpuPipeline *pipeline) {
  pipeline->owners++;
}

void gpu_pipeline_drop(GpuPipeline *pipeline) {
  if (--pipeline->owners > 0) return;
  pipeline->retired.destroy = destroy;
  gpu_retire(pipeline->device, &pipeline->retired, pipeline->last_tick);
}

const char *gpu_pipeline_text(const GpuDevice *device, uint32_t id, uint32_t site) {
  const GpuPipeline *pipeline = device->pipelines->first;
  while (pipeline && pipeline->id != id) pipeline = pipeline->next;
  for (size_t at = 0; pipeline && at < pipeline->fault_texts_size;
       at += strlen(pipeline->fault_texts + at) + 1) {
    if (--site == 0) return pipeline->fault_texts + at;
  }
  return NULL;
}

GpuStatus gpu_pipelines_start(GpuDevice *device) {
  return gpu_pipeline_layout_create(device, NULL, 0, &device->pipelines->plain_layout);
}

void gpu_pipelines_stop(GpuDevice *device) {
  for (GpuPipeline *pipeline = device->pipelines->first; pipeline; pipeline = pipeline->next) {
    device->vk.vkDestroyPipeline(device->handle, pipeline->handle, NULL);
    pipeline->handle = VK_NULL_HANDLE;
    gpu_table_buffer_free(device, &pipeline->tables);
    if (pipeline->descriptors) gpu_descriptor_layout_stop(device, pipeline->descriptors);
  }
  device->vk.vkDestroyPipelineLayout(device->handle, device->pipelines->plain_layout, NULL);
}
