#include "core/pipeline/pending.h"
#include "core/pipeline/image_table.h"
#include "core/pipeline/sampler.h"
#include "core/vulkan/context.h"
#include "core/vulkan/log.h"

#include <string.h>

static void free_bytes(GpuTaskBytes *bytes) {
  free(bytes->data);
  *bytes = (GpuTaskBytes){0};
}

static void destroy_task(GpuDevice *device, GpuRetired *attachment) {
  (void)device;
  GpuTask *task = (GpuTask *)attachment;
  free(task->request.data);
  free(task->reply.data);
  free(task->warnings.data);
  free(task->built); // by now only the memory of the fault texts
  free(task);
}

// The list of tasks owns the pipeline, so that a worker never finds it gone.
static void queue(GpuTask *task) {
  free_bytes(&task->reply);
  free_bytes(&task->warnings);
  task->has_failed = false;
  gpu_pipeline_retain(task->pipeline);
  gpu_workers_add(task->pipeline->device, task);
}

static GpuStatus start_images(GpuDevice *device) {
  bool has_table = device->info.features & GPU_FEATURE_BIT(GPU_IMAGE_ARRAYS);
  return has_table ? gpu_image_table_start(device) : gpu_samplers_start(device);
}

GpuStatus gpu_pipeline_create_pending(GpuDevice *device, const GpuPipelineOptions *options,
                                      const GpuTaskOptions *given, GpuPipeline **created) {
  GPU_TRY(gpu_device_check_usable(device));
  if (given->may_take_images) GPU_TRY(start_images(device));
  GpuPipelineOptions known = {.name = options->name,
                              .bindings = options->bindings,
                              .effects = options->effects,
                              .is_builtin = options->is_builtin,
                              .is_pending = true,
                              .reads_inputs_late = true, // which is right for any code
                              .fault_texts = ""};
  GpuPipeline *pipeline;
  GPU_TRY(gpu_pipeline_prepare(device, &known, &pipeline));
  GpuTask *task = malloc(sizeof *task);
  char *request = task ? malloc(given->request_size) : NULL;
  gpu_pipeline_finish(&pipeline, request ? GPU_OK : GPU_OUT_OF_MEMORY);
  if (!request) {
    free(task);
    return GPU_NO_HOST_MEMORY(&device->error);
  }
  *task = (GpuTask){.attachment.destroy = destroy_task,
                    .pipeline = pipeline,
                    .run = given->run,
                    .request = {memcpy(request, given->request, given->request_size), given->request_size},
                    .is_optional = given->is_optional};
  pipeline->task = &task->attachment;
  queue(task);
  *created = pipeline;
  return GPU_OK;
}

// Recordings may have sets from the pipeline's own pools, so it keeps those, and the layout of their sets.
static GpuDescriptorLayout *merge_descriptors(GpuDevice *device, GpuDescriptorLayout *own,
                                              GpuDescriptorLayout *built) {
  if (!own) return built;
  own->pipeline_layout = built->pipeline_layout;
  own->uses_image_table = built->uses_image_table;
  built->pipeline_layout = VK_NULL_HANDLE;
  gpu_descriptor_layout_destroy(device, built);
  return own;
}

static void adopt(GpuPipeline *pipeline, const GpuPipeline *built) {
  GpuPipeline own = *pipeline;
  *pipeline = *built;
  pipeline->device = own.device;
  pipeline->descriptors = merge_descriptors(own.device, own.descriptors, built->descriptors);
  pipeline->owners = own.owners;
  pipeline->task = own.task;
  pipeline->previous = own.previous;
  pipeline->next = own.next;
}

// For a task that is not running. It may free the pipeline.
static void take_back(GpuDevice *device, GpuTask *task) {
  if (!gpu_workers_remove(device, task)) return;
  if (task->stage == GPU_TASK_ENDED) {
    device->stats.compiles += task->stats.compiles;
    device->stats.cache_hits += task->stats.cache_hits;
    if (task->status == GPU_LOST && device->state == GPU_DEVICE_OPEN) device->state = GPU_DEVICE_LOST;
    task->has_failed = !task->built;
    if (task->warnings.data) gpu_log(device, true, task->warnings.data);
  }
  if (task->built) {
    adopt(task->pipeline, task->built);
    free_bytes(&task->request);
  }
  gpu_pipeline_drop(task->pipeline);
}

// For a task that has ended.
static GpuStatus conclude(GpuDevice *device, GpuTask *task) {
  if (task->built && task->built->prints) GPU_TRY(device->workers->start_printing(device));
  take_back(device, task);
  return GPU_OK;
}

GpuStatus gpu_pipeline_await(GpuPipeline *pipeline, uint64_t timeout_ns) {
  if (!pipeline->is_pending) return GPU_OK;
  GpuDevice *device = pipeline->device;
  GpuTask *task = gpu_pipeline_task(pipeline);
  GPU_TRY(gpu_device_check_usable(device));
  if (!task->has_failed) {
    GPU_TRY(gpu_workers_wait(device, task, timeout_ns));
    GPU_TRY(conclude(device, task));
  }
  if (!task->has_failed) return GPU_OK;
  device->error = task->error;
  return task->status;
}

static GpuStatus note(GpuNeeds *needs, GpuPipeline *pipeline) {
  for (size_t i = 0; i < needs->pipelines.count; i++) {
    if (needs->pipelines.items[i] == pipeline) return GPU_OK;
  }
  if (!GPU_RESERVE(needs->pipelines, 1)) return GPU_NO_HOST_MEMORY(&pipeline->device->error);
  gpu_pipeline_retain(pipeline);
  needs->pipelines.items[needs->pipelines.count++] = pipeline;
  return GPU_OK;
}

GpuStatus gpu_pending_pipeline_need(GpuPipeline *pipeline) {
  GpuDevice *device = pipeline->device;
  GPU_TRY(gpu_device_check_usable(device));
  if (gpu_pipeline_task(pipeline)->has_failed) queue(gpu_pipeline_task(pipeline));
  if (!device->needs) return gpu_pipeline_await(pipeline, GPU_FOREVER);
  for (GpuNeeds *needs = device->needs; needs; needs = needs->outer) GPU_TRY(note(needs, pipeline));
  return GPU_OK;
}

bool gpu_pipeline_is_under_way(const GpuPipeline *pipeline) {
  bool is_open = pipeline->device->state == GPU_DEVICE_OPEN; // a forked child must not take the workers' lock
  return pipeline->is_pending && is_open &&
         !gpu_workers_have_ended(pipeline->device, gpu_pipeline_task(pipeline));
}

void gpu_needs_clear(GpuNeeds *needs) {
  while (needs->pipelines.count > 0) gpu_pipeline_drop(needs->pipelines.items[--needs->pipelines.count]);
  free(needs->pipelines.items);
  *needs = (GpuNeeds){0};
}

// A task that has just begun stays in the list, and one that has just ended is concluded in its turn.
void gpu_pending_collect(GpuDevice *device) {
  for (GpuTask *task; device->state == GPU_DEVICE_OPEN && (task = gpu_workers_find_spent(device));) {
    if (task->pipeline->owners == 1) {
      take_back(device, task);
    } else if (conclude(device, task) != GPU_OK) {
      return;
    }
  }
}

void gpu_pending_stop(GpuDevice *device) {
  gpu_workers_halt(device);
  while (device->workers->first) take_back(device, device->workers->first);
}
