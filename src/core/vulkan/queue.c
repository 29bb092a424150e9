#include "core/vulkan/queue.h"
#include "core/base/os.h"
#include "core/base/util.h"
#include "core/vulkan/context.h"

enum {
  EARLY_COMMANDS = 64,               // enough to pay for a submission
  MOST_COMMANDS = 1024,              // bounds the memory of a batch
  EARLY_IN_FLIGHT = 3,               // with this many ahead of it, submitting a batch early gains nothing
  USUAL_IN_FLIGHT = GPU_BATCHES - 1, // the last is for gpu_queue_open_at_once
  SPIN_NS = 10000000, // blocking costs up to 100 us more than polling, which from here on is under 1%
};

#define EARLY_BYTES (32 * GPU_MIB)

static GpuBatch *batch_at(GpuQueue *queue, uint64_t tick) {
  return &queue->batches[tick % GPU_BATCHES];
}

GpuStatus gpu_queue_start(GpuDevice *device, GpuQueueHooks hooks) {
  GpuQueue *queue = device->queue;
  queue->hooks = hooks;
  if (!device->is_hosted)
    device->vk.vkGetDeviceQueue(device->handle, device->queue_family, 0, &queue->handle);
  VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                    .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
  VkSemaphore timeline;
  GPU_TRY(gpu_check(device, device->vk.vkCreateSemaphore(device->handle, &info, NULL, &timeline),
                    "opening the device"));
  queue->timeline = timeline;
  return GPU_OK;
}

static void destroy_retired(GpuDevice *device, GpuBatch *batch) {
  while (batch->retired) {
    GpuRetired *object = batch->retired;
    batch->retired = object->next;
    object->destroy(device, object);
  }
}

void gpu_queue_stop(GpuDevice *device) {
  GpuQueue *queue = device->queue;
  // A lost device is idle too. The other queues of a host's device are not ours to touch.
  if (!device->is_hosted) {
    (void)device->vk.vkDeviceWaitIdle(device->handle);
  } else if (queue->submitted > 0) {
    (void)gpu_queue_block(device, queue->submitted, GPU_FOREVER);
  }
  queue->is_open = false;
  queue->completed = queue->submitted;
  for (int i = 0; i < GPU_BATCHES; i++) {
    device->vk.vkDestroyCommandPool(device->handle, queue->batches[i].pool, NULL);
  }
  for (int i = 0; i < GPU_BATCHES; i++) destroy_retired(device, &queue->batches[i]);
  device->vk.vkDestroySemaphore(device->handle, queue->timeline, NULL);
}

// No work has a later tick than this.
static uint64_t last_tick(const GpuQueue *queue) {
  return queue->submitted + queue->is_open;
}

void gpu_retire(GpuDevice *device, GpuRetired *object, uint64_t tick) {
  GpuQueue *queue = device->queue;
  tick = gpu_min(tick, last_tick(queue));
  if (tick <= queue->completed && !device->is_inherited) {
    object->destroy(device, object);
    return;
  }
  object->next = batch_at(queue, tick)->retired;
  batch_at(queue, tick)->retired = object;
}

static void complete(GpuDevice *device, uint64_t tick) {
  GpuQueue *queue = device->queue;
  while (queue->completed < tick) {
    queue->hooks.on_complete(device, ++queue->completed);
    destroy_retired(device, batch_at(queue, queue->completed));
  }
}

GpuStatus gpu_queue_poll(GpuDevice *device) {
  GpuQueue *queue = device->queue;
  if (queue->completed == queue->submitted) return GPU_OK;
  uint64_t tick;
  GPU_TRY(gpu_check(device, device->vk.vkGetSemaphoreCounterValue(device->handle, queue->timeline, &tick),
                    "waiting for it"));
  // Some drivers report a loss only by an impossible value.
  if (tick > queue->submitted) return gpu_check(device, VK_ERROR_DEVICE_LOST, "waiting for it");
  complete(device, tick);
  return GPU_OK;
}

VkResult gpu_queue_block(const GpuDevice *device, uint64_t tick, uint64_t timeout_ns) {
  VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                              .semaphoreCount = 1,
                              .pSemaphores = &device->queue->timeline,
                              .pValues = &tick};
  return device->vk.vkWaitSemaphores(device->handle, &info, timeout_ns);
}

static GpuStatus block_unless_interrupted(GpuDevice *device, uint64_t tick, uint64_t timeout_ns) {
  const GpuInterrupt *interrupt = &device->interrupt;
  VkResult result;
  do {
    if (timeout_ns > 0) GPU_TRY(gpu_interrupt_check(interrupt, &device->error));
    uint64_t start = gpu_clock_ns();
    result = gpu_queue_block(device, tick,
                             interrupt->is_pending ? gpu_min(timeout_ns, GPU_WAIT_SLICE_NS) : timeout_ns);
    if (timeout_ns != GPU_FOREVER) timeout_ns -= gpu_min(timeout_ns, gpu_clock_ns() - start);
  } while (result == VK_TIMEOUT && timeout_ns > 0);
  return gpu_check(device, result, "waiting for it");
}

static GpuStatus wait_for_submitted(GpuDevice *device, uint64_t tick, uint64_t timeout_ns) {
  GpuQueue *queue = device->queue;
  if (tick <= queue->completed) return GPU_OK;
  // A CPU device needs the core that polling would take.
  uint64_t spin_ns = device->info.adapter.kind == GPU_CPU ? 0 : gpu_min(timeout_ns, SPIN_NS);
  uint64_t spin_end = gpu_clock_ns() + spin_ns;
  do {
    GPU_TRY(gpu_queue_poll(device));
    if (tick <= queue->completed) return GPU_OK;
  } while (gpu_clock_ns() < spin_end);
  if (timeout_ns != GPU_FOREVER) timeout_ns -= spin_ns;
  GPU_TRY(block_unless_interrupted(device, tick, timeout_ns));
  complete(device, tick);
  return GPU_OK;
}

// Spends a wait on what the next call would otherwise do first. If that fails, the call does it again.
static void prepare_next_batch(GpuDevice *device) {
  GpuQueue *queue = device->queue;
  uint64_t tick = gpu_queue_tick(queue);
  const GpuBatch *batch = batch_at(queue, tick);
  if (queue->is_open || queue->is_prepared || !batch->pool || tick > queue->completed + GPU_BATCHES) return;
  VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                   .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  queue->is_prepared =
      device->vk.vkResetCommandPool(device->handle, batch->pool, 0) == VK_SUCCESS &&
      device->vk.vkBeginCommandBuffer(batch->streams[GPU_MAIN].commands, &info) == VK_SUCCESS;
}

GpuStatus gpu_queue_wait(GpuDevice *device, uint64_t tick, uint64_t timeout_ns) {
  GpuQueue *queue = device->queue;
  if (device->is_inherited) return gpu_device_check_usable(device);
  tick = gpu_min(tick, last_tick(queue));
  if (tick > queue->submitted) GPU_TRY(gpu_queue_submit(device, VK_NULL_HANDLE));
  if (tick > queue->completed) prepare_next_batch(device);
  GPU_TRY(wait_for_submitted(device, tick, timeout_ns));
  if (tick == last_tick(queue)) queue->hooks.on_idle(device);
  return GPU_OK;
}

// `most_in_flight` counts the new batch.
static GpuStatus open_batch(GpuDevice *device, uint64_t most_in_flight) {
  GpuQueue *queue = device->queue;
  uint64_t tick = gpu_queue_tick(queue);
  GpuBatch *batch = batch_at(queue, tick);
  if (tick > most_in_flight) GPU_TRY(wait_for_submitted(device, tick - most_in_flight, GPU_FOREVER));
  if (!batch->pool) {
    VkCommandBuffer buffers[GPU_STREAMS];
    GPU_TRY(gpu_encoder_create_pool(device, &batch->pool, GPU_STREAMS, buffers));
    for (int i = 0; i < GPU_STREAMS; i++) batch->streams[i].commands = buffers[i];
  } else if (!queue->is_prepared) {
    GPU_TRY(
        gpu_check(device, device->vk.vkResetCommandPool(device->handle, batch->pool, 0), "queueing work"));
  }
  queue->is_open = true;
  return GPU_OK;
}

GpuStatus gpu_queue_open(GpuDevice *device, GpuStream stream) {
  GpuQueue *queue = device->queue;
  if (queue->is_sealed) GPU_TRY(gpu_queue_submit(device, VK_NULL_HANDLE));
  if (!queue->is_open) GPU_TRY(open_batch(device, USUAL_IN_FLIGHT));
  GpuEncoder *encoder = gpu_queue_encoder(queue, stream);
  if (stream == GPU_MAIN && queue->is_prepared && !encoder->begun)
    *encoder = (GpuEncoder){.commands = encoder->commands, .begun = true};
  return encoder->begun ? GPU_OK
                        : gpu_encoder_begin(device, encoder, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

GpuStatus gpu_queue_open_at_once(GpuDevice *device) {
  if (device->queue->is_sealed) GPU_TRY(gpu_queue_submit(device, VK_NULL_HANDLE));
  if (!device->queue->is_open) GPU_TRY(open_batch(device, GPU_BATCHES));
  return gpu_queue_open(device, GPU_MAIN);
}

static GpuStatus seal(GpuDevice *device) {
  GpuStream last = gpu_queue_encoder(device->queue, GPU_MAIN)->begun ? GPU_MAIN : GPU_PROLOGUE;
  for (GpuStream stream = 0; stream < GPU_STREAMS; stream++) {
    GpuEncoder *encoder = gpu_queue_encoder(device->queue, stream);
    if (!encoder->begun) continue;
    if (stream == GPU_MAIN) device->queue->hooks.on_seal(device, encoder);
    if (stream == GPU_PROLOGUE) gpu_encode_barrier(device, encoder, GPU_BARRIER_FULL);
    if (stream == last) gpu_encode_barrier(device, encoder, GPU_BARRIER_HOST);
    if (gpu_encoder_end(device, encoder) != GPU_OK) {
      // Work that was promised is gone, so no buffer can be trusted.
      device->state = GPU_DEVICE_LOST;
      gpu_error_append(&device->error, "; the device is lost");
      return GPU_LOST;
    }
  }
  device->queue->is_sealed = true;
  return GPU_OK;
}

static VkResult send(GpuDevice *device, const VkCommandBuffer *buffers, uint32_t count, uint64_t tick) {
  GpuQueue *queue = device->queue;
  const VkPipelineStageFlags held_back = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                          .waitSemaphoreValueCount = queue->awaited ? 1 : 0,
                                          .pWaitSemaphoreValues = &queue->awaited_value,
                                          .signalSemaphoreValueCount = 1,
                                          .pSignalSemaphoreValues = &tick};
  VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                       .pNext = &values,
                       .waitSemaphoreCount = values.waitSemaphoreValueCount,
                       .pWaitSemaphores = &queue->awaited,
                       .pWaitDstStageMask = &held_back,
                       .commandBufferCount = count,
                       .pCommandBuffers = buffers,
                       .signalSemaphoreCount = 1,
                       .pSignalSemaphores = &queue->timeline};
  if (queue->guard.lock) queue->guard.lock(queue->guard.context);
  VkResult result = device->vk.vkQueueSubmit(queue->handle, 1, &info, VK_NULL_HANDLE);
  if (queue->guard.unlock) queue->guard.unlock(queue->guard.context);
  if (result == VK_SUCCESS) queue->awaited = VK_NULL_HANDLE;
  return result;
}

GpuStatus gpu_queue_submit(GpuDevice *device, VkCommandBuffer replayed) {
  GpuQueue *queue = device->queue;
  if (!queue->is_open && !replayed) return GPU_OK;
  if (!queue->is_open) GPU_TRY(open_batch(device, USUAL_IN_FLIGHT));
  if (!queue->is_sealed) GPU_TRY(seal(device));

  uint64_t tick = gpu_queue_tick(queue);
  GpuEncoder *streams = batch_at(queue, tick)->streams;
  VkCommandBuffer buffers[GPU_STREAMS + 1];
  uint32_t count = 0;
  for (int i = 0; i < GPU_STREAMS; i++) {
    if (streams[i].begun) buffers[count++] = streams[i].commands;
  }
  if (replayed) buffers[count++] = replayed;
  GPU_TRY(gpu_check(device, send(device, buffers, count, tick), "submitting work"));

  for (int i = 0; i < GPU_STREAMS; i++) streams[i].begun = false;
  queue->submitted = tick;
  queue->is_open = queue->is_sealed = queue->is_prepared = false;
  queue->commands = 0;
  queue->bytes = 0;
  device->stats.submits++;
  return GPU_OK;
}

void gpu_queue_pace(GpuDevice *device, uint64_t bytes) {
  GpuQueue *queue = device->queue;
  queue->bytes += bytes;
  if (queue->awaits_sequel) return;
  queue->commands++;
  if (queue->commands % EARLY_COMMANDS != 0 && queue->bytes < EARLY_BYTES) return;
  queue->bytes = 0;
  // The work is queued whatever happens here; a failure shows at the next call.
  if (gpu_queue_poll(device) != GPU_OK) return;
  if (queue->commands >= MOST_COMMANDS || queue->submitted - queue->completed < EARLY_IN_FLIGHT) {
    (void)gpu_queue_submit(device, VK_NULL_HANDLE);
  }
}
