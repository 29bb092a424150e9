#include "core/timer.h"
#include "core/state.h"

#include <time.h>

enum { MOST_DEPTH = 16 };

uint64_t gpu_clock_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static GpuStatus create_queries(GpuDevice *device) {
  VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                .queryCount = 2 * MOST_DEPTH};
  VkQueryPool queries;
  GPU_TRY(gpu_check(device, device->vk.vkCreateQueryPool(device->handle, &info, NULL, &queries),
                    "starting a timer"));
  device->timer.queries = queries;
  return GPU_OK;
}

GpuStatus gpu_timer_start(GpuDevice *device) {
  GpuTimer *timer = &device->timer;
  GPU_TRY(gpu_device_check_usable(device));
  GPU_TRY(gpu_recording_forbid(device, "time work"));
  if (timer->valid_bits == 0) return GPU_FAIL(&device->error, GPU_MISUSE, "the device lacks timestamps");
  if (timer->depth == MOST_DEPTH)
    return GPU_FAIL(&device->error, GPU_MISUSE, "timers nest past the limit of %d", MOST_DEPTH);
  if (!timer->queries) GPU_TRY(create_queries(device));
  GPU_TRY(gpu_queue_open(device, GPU_MAIN));
  GpuEncoder *encoder = gpu_queue_encoder(&device->queue, GPU_MAIN);
  uint32_t query = 2 * timer->depth++;
  device->vk.vkCmdResetQueryPool(encoder->commands, timer->queries, query, 2);
  gpu_encode_barrier(device, encoder, GPU_BARRIER_FULL);
  gpu_order_reset(&device->order);
  device->vk.vkCmdWriteTimestamp(encoder->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries,
                                 query);
  return GPU_OK;
}

GpuStatus gpu_timer_stop(GpuDevice *device, double *seconds) {
  GpuTimer *timer = &device->timer;
  uint32_t query = 2 * --timer->depth;
  GPU_TRY(gpu_device_check_usable(device));
  GPU_TRY(gpu_queue_open(device, GPU_MAIN));
  device->vk.vkCmdWriteTimestamp(gpu_queue_encoder(&device->queue, GPU_MAIN)->commands,
                                 VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries, query + 1);
  GPU_TRY(gpu_device_wait(device));
  uint64_t counts[2];
  VkResult result =
      device->vk.vkGetQueryPoolResults(device->handle, timer->queries, query, 2, sizeof counts, counts,
                                       sizeof counts[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  GPU_TRY(gpu_check(device, result, "reading a timer"));
  *seconds =
      (double)((counts[1] - counts[0]) & UINT64_MAX >> (64 - timer->valid_bits)) * timer->seconds_per_count;
  return GPU_OK;
}
