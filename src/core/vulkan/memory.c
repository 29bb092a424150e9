#include "core/vulkan/memory.h"
#include "core/base/util.h"
#include "core/types/abi.h"
#include "core/vulkan/allocation.h"
#include "core/vulkan/context.h"
#include "core/vulkan/queue.h"

#define SMALLEST_BLOCK (16 * GPU_MIB)
#define LARGEST_SHARED_BLOCK (64 * GPU_MIB) // larger requests get a block to themselves

enum {
  FIT_ATTEMPTS = 8,
  BUSY_FIT_ATTEMPTS = 64,
  LEAST_BUSY_BYTES = 64 << 10, // smaller spans come by the thousand, and are too cheap to be worth a barrier
};

static unsigned size_class(uint64_t size) {
  return 63 - (unsigned)__builtin_clzll(size);
}

static bool fills_block(const GpuSpan *span) {
  return span->size == span->block->size;
}

// How much memory that no buffer uses may be kept from the driver.
static uint64_t spare_budget(const GpuDevice *device, const GpuHeap *heap) {
  uint64_t memory = device->info.limits.memory;
  bool is_host_memory = heap->kind == GPU_MEMORY_SHARED || device->info.adapter.kind != GPU_DISCRETE;
  return is_host_memory ? gpu_min(memory / 8, 256 * GPU_MIB) : memory / 4;
}

static void link_span(GpuSpan **head, GpuSpan *span) {
  span->previous_free = NULL;
  span->next_free = *head;
  if (*head) (*head)->previous_free = span;
  *head = span;
}

static void unlink_span(GpuSpan **head, GpuSpan *span) {
  *(span->previous_free ? &span->previous_free->next_free : head) = span->next_free;
  if (span->next_free) span->next_free->previous_free = span->previous_free;
}

static void list_free(GpuSpan *span) {
  GpuHeap *heap = span->block->heap;
  link_span(&heap->free_lists[size_class(span->size)], span);
  span->is_free = true;
  span->last_use = (GpuLastUse){0};
  if (!fills_block(span)) return;
  heap->idle_bytes += span->size;
  span->block->idle_since = ++heap->clock;
}

static void unlist_free(GpuSpan *span) {
  GpuHeap *heap = span->block->heap;
  unlink_span(&heap->free_lists[size_class(span->size)], span);
  span->is_free = false;
  if (fills_block(span)) heap->idle_bytes -= span->size;
}

static void unlist_busy(GpuSpan *span) {
  unlink_span(&span->block->heap->busy, span);
  span->is_busy = false;
  span->block->heap->retiring_bytes -= span->size;
}

static void absorb_next(GpuSpan *span) {
  GpuSpan *next = span->after;
  span->size += next->size;
  span->last_use.tick = gpu_max(span->last_use.tick, next->last_use.tick);
  span->last_use.epoch = gpu_max(span->last_use.epoch, next->last_use.epoch);
  span->after = next->after;
  if (span->after) span->after->before = span;
  free(next);
}

// Busy neighbours join, so that small results can make room for a large one.
static void list_busy(GpuSpan *span) {
  if (span->after && span->after->is_busy) {
    unlist_busy(span->after);
    absorb_next(span);
  }
  if (span->before && span->before->is_busy) {
    span = span->before;
    unlist_busy(span);
    absorb_next(span);
  }
  link_span(&span->block->heap->busy, span);
  span->is_busy = true;
  span->block->heap->retiring_bytes += span->size;
}

static uint64_t free_bytes(const GpuSpan *neighbour) {
  return neighbour && neighbour->is_free ? neighbour->size : 0;
}

// Joins an unlisted span to its free neighbours.
static GpuSpan *coalesce(GpuSpan *span) {
  if (free_bytes(span->after)) {
    unlist_free(span->after);
    absorb_next(span);
  }
  if (!free_bytes(span->before)) return span;
  GpuSpan *first = span->before;
  unlist_free(first);
  absorb_next(first);
  return first;
}

GpuSpan *gpu_memory_split(GpuSpan *span, uint64_t size) {
  size = gpu_round_up(gpu_max(size, 1), GPU_ALIGNMENT);
  GpuSpan *rest = span->size > size ? malloc(sizeof *rest) : NULL;
  if (!rest) return NULL;
  *rest = (GpuSpan){.block = span->block,
                    .offset = span->offset + size,
                    .size = span->size - size,
                    .last_use = span->last_use,
                    .before = span,
                    .after = span->after};
  if (rest->after) rest->after->before = rest;
  span->after = rest;
  span->size = size;
  return rest;
}

// A small buffer in a huge block would keep all of the block from being given back.
static bool belongs_in(const GpuBlock *block, uint64_t size) {
  return block->size <= LARGEST_SHARED_BLOCK || size > block->size / 2;
}

bool gpu_memory_would_strand(const GpuSpan *span, uint64_t size) {
  return span->block->size > LARGEST_SHARED_BLOCK && size <= span->size / 4;
}

static uint64_t padding_before(const GpuSpan *span, uint64_t alignment) {
  return -span->offset & (alignment - 1);
}

static GpuSpan *take_free(GpuHeap *heap, uint64_t size, uint64_t alignment) {
  for (unsigned class = size_class(size); class < GPU_SIZE_CLASSES; class ++) {
    GpuSpan *span = heap->free_lists[class];
    for (int attempt = 0; span && attempt < FIT_ATTEMPTS; attempt++, span = span->next_free) {
      if (span->size < padding_before(span, alignment) + size || !belongs_in(span->block, size)) continue;
      unlist_free(span);
      return span;
    }
  }
  return NULL;
}

// Takes the smallest that is large enough, if need be with its free neighbours.
static GpuSpan *take_busy(GpuHeap *heap, uint64_t size) {
  GpuSpan *best = NULL;
  GpuSpan *span = size >= LEAST_BUSY_BYTES ? heap->busy : NULL;
  for (int attempt = 0; span && attempt < BUSY_FIT_ATTEMPTS; attempt++, span = span->next_free) {
    uint64_t room = free_bytes(span->before) + span->size + free_bytes(span->after);
    if (room >= size && belongs_in(span->block, size) && (!best || span->size < best->size)) best = span;
  }
  if (!best) return NULL;
  unlist_busy(best);
  return best->size < size ? coalesce(best) : best;
}

// `span` is unlisted and covers its block.
static void destroy_block(GpuDevice *device, GpuSpan *span) {
  GpuBlock *block = span->block;
  gpu_block_free(device, block);
  block->heap->reserved_bytes -= block->size;
  device->stats.reserved_bytes -= block->size;
  free(block);
  free(span);
}

static GpuStatus add_block(GpuDevice *device, GpuHeap *heap, uint64_t size, GpuSpan **whole) {
  GpuBlock *block = calloc(1, sizeof *block);
  GpuSpan *span = calloc(1, sizeof *span);
  if (!block || !span) {
    free(block);
    free(span);
    return GPU_NO_HOST_MEMORY(&device->error);
  }
  *block = (GpuBlock){.heap = heap, .size = size};
  *span = (GpuSpan){.block = block, .size = size};
  heap->reserved_bytes += size;
  device->stats.reserved_bytes += size;
  bool wants_window = heap->kind == GPU_MEMORY_DEVICE && size <= LARGEST_SHARED_BLOCK;
  GpuStatus status = heap->holds_images ? gpu_block_back_images(device, block, heap->image_type)
                                        : gpu_block_back(device, block, heap->kind, wants_window);
  if (status != GPU_OK) {
    destroy_block(device, span);
    return status;
  }
  *whole = span;
  return GPU_OK;
}

static GpuSpan *longest_idle(const GpuHeap *heap) {
  GpuSpan *found = NULL;
  for (unsigned class = 0; class < GPU_SIZE_CLASSES; class ++) {
    for (GpuSpan *span = heap->free_lists[class]; span; span = span->next_free) {
      if (fills_block(span) && (!found || span->block->idle_since < found->block->idle_since)) found = span;
    }
  }
  return found;
}

// Blocks that suited earlier work go first. If the latest went, a loop would pay for it anew in every round.
static void shrink_idle_to(GpuDevice *device, GpuHeap *heap, uint64_t bytes) {
  for (GpuSpan *span; heap->idle_bytes > bytes && (span = longest_idle(heap));) {
    unlist_free(span);
    destroy_block(device, span);
  }
}

static void destroy_idle_blocks(GpuDevice *device) {
  for (int i = 0; i < GPU_HEAPS; i++) shrink_idle_to(device, &device->memory->heaps[i], 0);
}

// Tries the cheapest source first: finished work, a busy span, a new block, and last everything that can be
// given back.
static GpuStatus make_room(GpuDevice *device, GpuHeap *heap, uint64_t size, uint64_t alignment,
                           GpuSpan **span) {
  GPU_TRY(gpu_queue_poll(device));
  *span = take_free(heap, size, alignment);
  if (!*span) *span = take_busy(heap, size);
  if (*span) return GPU_OK;

  uint64_t tick = gpu_queue_tick(device->queue);
  bool host_is_far_ahead = heap->retiring_bytes > spare_budget(device, heap);
  if (host_is_far_ahead) {
    GPU_TRY(gpu_queue_wait(device, tick, GPU_FOREVER));
    *span = take_free(heap, size, alignment);
    if (*span) return GPU_OK;
  }

  uint64_t budget = spare_budget(device, heap);
  if (size <= budget) shrink_idle_to(device, heap, budget - size); // none of them fits

  uint64_t usual = gpu_min(gpu_max(heap->reserved_bytes, SMALLEST_BLOCK), LARGEST_SHARED_BLOCK);
  GpuStatus status = add_block(device, heap, gpu_max(size, usual), span);
  if (status != GPU_OUT_OF_MEMORY) return status;

  GPU_TRY(gpu_queue_wait(device, tick, GPU_FOREVER));
  *span = take_free(heap, size, alignment);
  if (*span) return GPU_OK;
  destroy_idle_blocks(device);
  return add_block(device, heap, size, span);
}

GpuStatus gpu_memory_allocate(GpuDevice *device, GpuMemoryKind kind, uint64_t size, GpuSpan **span) {
  GpuHeap *heap = &device->memory->heaps[kind];
  size = gpu_round_up(size, GPU_ALIGNMENT);
  GpuSpan *found = take_free(heap, size, GPU_ALIGNMENT);
  if (!found) GPU_TRY(make_room(device, heap, size, GPU_ALIGNMENT, &found));
  GpuSpan *rest = gpu_memory_split(found, size); // if the host is out of memory, the span keeps it
  if (rest) (rest->last_use.tick ? list_busy : list_free)(rest);
  *span = found;
  return GPU_OK;
}

GpuStatus gpu_memory_allocate_for_image(GpuDevice *device, const VkMemoryRequirements *needs,
                                        GpuSpan **span) {
  uint32_t type = gpu_choose_memory_type(device, GPU_MEMORY_DEVICE, needs->memoryTypeBits);
  GpuHeap *heap = &device->memory->heaps[GPU_MEMORY_KINDS + type];
  uint64_t size = gpu_round_up(needs->size, GPU_ALIGNMENT);
  GpuSpan *found = take_free(heap, size, needs->alignment);
  if (!found) GPU_TRY(make_room(device, heap, size, needs->alignment, &found));
  uint64_t padding = padding_before(found, needs->alignment);
  GpuSpan *aligned = padding > 0 ? gpu_memory_split(found, padding) : NULL; // or else the span keeps it
  if (aligned) {
    list_free(found);
    found = aligned;
  }
  GpuSpan *rest = gpu_memory_split(found, padding_before(found, needs->alignment) + size);
  if (rest) list_free(rest);
  *span = found;
  return GPU_OK;
}

uint8_t *gpu_memory_window(GpuDevice *device, const GpuSpan *span) {
  uint8_t *window = gpu_block_window(device, span->block);
  return window ? window + span->offset : NULL;
}

GpuStatus gpu_memory_allocate_apart(GpuDevice *device, const VkMemoryRequirements *needs, VkImage image,
                                    VkDeviceMemory *memory) {
  VkMemoryDedicatedAllocateInfo owner = {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                         .image = image};
  VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                               .pNext = &owner,
                               .allocationSize = needs->size,
                               .memoryTypeIndex =
                                   gpu_choose_memory_type(device, GPU_MEMORY_DEVICE, needs->memoryTypeBits)};
  const char *doing = "allocating an image";
  GPU_TRY(gpu_queue_poll(device));
  GpuStatus status = gpu_allocate(device, &info, doing, memory);
  if (status != GPU_OUT_OF_MEMORY) return status;
  GPU_TRY(gpu_queue_wait(device, gpu_queue_tick(device->queue), GPU_FOREVER));
  destroy_idle_blocks(device);
  return gpu_allocate(device, &info, doing, memory);
}

// `span` is unlisted, and no work uses it.
static void give_back(GpuDevice *device, GpuSpan *span) {
  GpuHeap *heap = span->block->heap;
  uint64_t budget = spare_budget(device, heap);
  span = coalesce(span);
  if (fills_block(span) && span->size > budget) {
    destroy_block(device, span);
  } else {
    list_free(span);
    shrink_idle_to(device, heap, budget);
  }
}

static void reclaim(GpuDevice *device, GpuRetired *retired) {
  GpuSpan *span = (GpuSpan *)retired;
  span->block->heap->retiring_bytes -= span->size;
  give_back(device, span);
}

void gpu_memory_free(GpuDevice *device, GpuSpan *span, uint64_t tick) {
  span->block->heap->retiring_bytes += span->size;
  span->retired.destroy = reclaim;
  gpu_retire(device, &span->retired, tick);
}

void gpu_memory_recycle(GpuDevice *device, GpuSpan *span, GpuLastUse last_use) {
  bool is_worth_it = span->block->heap->kind == GPU_MEMORY_DEVICE && span->size >= LEAST_BUSY_BYTES;
  if (is_worth_it && last_use.tick > device->queue->completed) {
    span->last_use = last_use;
    list_busy(span);
  } else {
    gpu_memory_free(device, span, last_use.tick);
  }
}

void gpu_memory_complete(GpuDevice *device, uint64_t tick) {
  for (GpuSpan *span = device->memory->heaps[GPU_MEMORY_DEVICE].busy, *next; span; span = next) {
    next = span->next_free;
    if (span->last_use.tick > tick) continue;
    unlist_busy(span);
    give_back(device, span);
  }
}

void gpu_memory_start(GpuDevice *device) {
  VkPhysicalDeviceMemoryProperties *properties = &device->memory_properties;
  device->instance.vkGetPhysicalDeviceMemoryProperties(device->physical, properties);
  for (int kind = 0; kind < GPU_MEMORY_KINDS; kind++) device->memory->heaps[kind].kind = (GpuMemoryKind)kind;
  for (uint32_t type = 0; type < VK_MAX_MEMORY_TYPES; type++) {
    device->memory->heaps[GPU_MEMORY_KINDS + type] =
        (GpuHeap){.kind = GPU_MEMORY_DEVICE, .holds_images = true, .image_type = type};
  }
  uint32_t type = gpu_choose_memory_type(device, GPU_MEMORY_DEVICE, UINT32_MAX);
  GpuLimits *limits = &device->info.limits;
  limits->memory = properties->memoryHeaps[properties->memoryTypes[type].heapIndex].size;
  limits->buffer_size = gpu_min(limits->buffer_size, limits->memory);
}

void gpu_memory_stop(GpuDevice *device) {
  gpu_memory_complete(device, UINT64_MAX);
  destroy_idle_blocks(device);
}
