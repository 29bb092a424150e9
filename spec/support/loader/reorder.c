// A CPU device runs commands in order, which hides a missing barrier.
//   SHIM_REORDER        runs commands in the worst order that their barriers allow
//   SHIM_DROP_BARRIERS  leaves out one in so many of the barriers that hold back kernels, as a control
#include "shim.h"

#define WRAPPED(X)                                                                                           \
  X(vkBeginCommandBuffer)                                                                                    \
  X(vkEndCommandBuffer)                                                                                      \
  X(vkCmdBindPipeline)                                                                                       \
  X(vkCmdBindDescriptorSets)                                                                                 \
  X(vkCmdPushConstants)                                                                                      \
  X(vkCmdDispatch)                                                                                           \
  X(vkCmdDispatchIndirect)                                                                                   \
  X(vkCmdCopyBuffer)                                                                                         \
  X(vkCmdPipelineBarrier)

static struct { WRAPPED(DECLARE) } real;

enum { MOST_HELD = 256, MOST_PUSHED = 256 };

typedef struct {
  uint32_t stage; // how many barriers between kernels precede it
  VkPipeline pipeline;
  VkPipelineLayout layout;
  uint32_t push_size, groups[3];
  uint8_t push[MOST_PUSHED];
  VkBuffer source, target; // a copy has both, and an indirect dispatch a source
  VkBufferCopy region;
} Command;

typedef struct Stream {
  VkCommandBuffer handle; // none while it is not being recorded
  struct Stream *next;
  Command upcoming, held[MOST_HELD];
  uint32_t count;
} Stream;

static Stream *find_stream(VkCommandBuffer handle) {
  static Stream *streams;
  Stream *unused = NULL;
  for (Stream *stream = streams; stream; stream = stream->next) {
    if (stream->handle == handle) return stream;
    if (!stream->handle) unused = stream;
  }
  if (!unused) {
    unused = calloc(1, sizeof *unused);
    if (!unused) abort();
    unused->next = streams;
    streams = unused;
  }
  unused->handle = handle;
  return unused;
}

static void emit(VkCommandBuffer handle, const Command *command) {
  if (command->target) {
    real.vkCmdCopyBuffer(handle, command->source, command->target, 1, &command->region);
    return;
  }
  real.vkCmdBindPipeline(handle, VK_PIPELINE_BIND_POINT_COMPUTE, command->pipeline);
  real.vkCmdPushConstants(handle, command->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, command->push_size,
                          command->push);
  if (command->source) {
    real.vkCmdDispatchIndirect(handle, command->source, command->region.srcOffset);
  } else {
    real.vkCmdDispatch(handle, command->groups[0], command->groups[1], command->groups[2]);
  }
}

static void emit_backwards(const Stream *stream, uint32_t stage, bool copies, bool kernels) {
  for (const Command *command = stream->held + stream->count; command-- > stream->held;) {
    if (command->stage == stage && (command->target ? copies : kernels)) emit(stream->handle, command);
  }
}

// Copies ignore the barriers between kernels: the first stage's run last, and the others' first.
static void flush(Stream *stream) {
  uint32_t last = stream->upcoming.stage;
  for (uint32_t stage = last; stage > 0; stage--) emit_backwards(stream, stage, true, false);
  for (uint32_t stage = 0; stage <= last; stage++) emit_backwards(stream, stage, last == 0, true);
  if (last > 0) emit_backwards(stream, 0, true, false);
  stream->count = stream->upcoming.stage = 0;
}

static Command *hold(VkCommandBuffer handle) {
  Stream *stream = find_stream(handle);
  if (stream->count == MOST_HELD) flush(stream);
  stream->held[stream->count] = stream->upcoming;
  return &stream->held[stream->count++];
}

static VkResult shim_vkBeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info) {
  find_stream(handle)->count = 0;
  return real.vkBeginCommandBuffer(handle, info);
}

static VkResult shim_vkEndCommandBuffer(VkCommandBuffer handle) {
  Stream *stream = find_stream(handle);
  flush(stream);
  stream->handle = VK_NULL_HANDLE;
  return real.vkEndCommandBuffer(handle);
}

static void shim_vkCmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
  (void)point;
  find_stream(handle)->upcoming.pipeline = pipeline;
}

static void shim_vkCmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                         VkPipelineLayout layout, uint32_t first, uint32_t count,
                                         const VkDescriptorSet *sets, uint32_t offset_count,
                                         const uint32_t *offsets) {
  flush(find_stream(handle));
  real.vkCmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

static void shim_vkCmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout,
                                    VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                                    const void *bytes) {
  if (stages != VK_SHADER_STAGE_COMPUTE_BIT || offset > 0 || size > MOST_PUSHED) abort();
  Command *upcoming = &find_stream(handle)->upcoming;
  upcoming->layout = layout;
  upcoming->push_size = size;
  memcpy(upcoming->push, bytes, size);
}

static void shim_vkCmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z) {
  memcpy(hold(handle)->groups, (uint32_t[]){x, y, z}, sizeof(uint32_t[3]));
}

static void shim_vkCmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset) {
  Command *command = hold(handle);
  command->source = buffer;
  command->region.srcOffset = offset;
}

static void shim_vkCmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer target, uint32_t count,
                                 const VkBufferCopy *regions) {
  for (uint32_t i = 0; i < count; i++) {
    Command *command = hold(handle);
    command->source = source;
    command->target = target;
    command->region = regions[i];
  }
}

static bool is_dropped(VkPipelineStageFlags later) {
  static long seen;
  const char *period = getenv("SHIM_DROP_BARRIERS");
  return period && later == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT && ++seen % strtol(period, NULL, 10) == 0;
}

static void shim_vkCmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags earlier,
                                      VkPipelineStageFlags later, VkDependencyFlags flags, uint32_t count,
                                      const VkMemoryBarrier *barriers, uint32_t buffer_count,
                                      const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                      const VkImageMemoryBarrier *images) {
  if (is_dropped(later)) return;
  if (getenv("SHIM_REORDER") && earlier == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) {
    find_stream(handle)->upcoming.stage++; // a CPU device needs no barrier
    return;
  }
  if (getenv("SHIM_REORDER")) flush(find_stream(handle));
  real.vkCmdPipelineBarrier(handle, earlier, later, flags, count, barriers, buffer_count, buffers,
                            image_count, images);
}

PFN_vkVoidFunction wrap_reordering(const char *wanted, PFN_vkVoidFunction function) {
  if (getenv("SHIM_DROP_BARRIERS")) WRAP(vkCmdPipelineBarrier)
  if (!getenv("SHIM_REORDER")) return function;
  WRAPPED(WRAP)
  return function;
}
