// The sub-allocator, which carves spans out of large blocks.
//
// A freed span that queued work still uses is handed out again in one of two ways. Most wait until that work
// has ended. A large span of device memory is *busy* instead, and can be taken at once: only the GPU touches
// it, so the new owner need only order its work after the span's `last_use`.
//
// Images have heaps of their own, one for each memory type. No block mixes them with buffers, so the device's
// bufferImageGranularity never applies.
#ifndef GPU_MEMORY_H
#define GPU_MEMORY_H

#include "core/vulkan/block.h"
#include "core/vulkan/retire.h"

#include <volk.h>

enum { GPU_SIZE_CLASSES = 64, GPU_HEAPS = GPU_MEMORY_KINDS + VK_MAX_MEMORY_TYPES };

typedef struct GpuHeap GpuHeap;
typedef struct GpuSpan GpuSpan;

// When memory was last used: the submission, and the stretch between barriers (see schedule/order.h).
typedef struct {
  uint64_t tick, epoch;
} GpuLastUse;

struct GpuSpan {
  GpuRetired retired;
  GpuBlock *block;
  uint64_t offset, size;
  bool is_free, is_busy;
  GpuLastUse last_use;                // by an earlier owner; all zero unless it was taken while busy
  GpuSpan *before, *after;            // neighbours in the block
  GpuSpan *previous_free, *next_free; // in the list of its size class, or of busy spans
};

struct GpuHeap {
  GpuMemoryKind kind;
  bool holds_images;
  uint32_t image_type;                   // of its memory, if so
  GpuSpan *free_lists[GPU_SIZE_CLASSES]; // by the floor of the size's logarithm
  GpuSpan *busy;                         // the latest first
  uint64_t reserved_bytes, idle_bytes;   // all blocks; wholly free blocks
  uint64_t retiring_bytes;               // freed, but still in use on the GPU
  uint64_t clock;                        // counts the times that a block has become idle
};

typedef struct GpuMemory {
  GpuHeap heaps[GPU_HEAPS]; // by kind, and then those of images
} GpuMemory;

void gpu_memory_start(GpuDevice *device);
// Every span must have been freed.
void gpu_memory_stop(GpuDevice *device);
GpuStatus gpu_memory_allocate(GpuDevice *device, GpuMemoryKind kind, uint64_t size, GpuSpan **span);
// The image goes at the span's first multiple of the alignment. Its work must have ended when it is freed.
GpuStatus gpu_memory_allocate_for_image(GpuDevice *device, const VkMemoryRequirements *needs, GpuSpan **span);
// The span becomes reusable when submission `tick` has ended.
void gpu_memory_free(GpuDevice *device, GpuSpan *span, uint64_t tick);
// The same, for a span that only this queue's work uses, and that may therefore be reused while it is busy.
void gpu_memory_recycle(GpuDevice *device, GpuSpan *span, GpuLastUse last_use);
// Frees the busy spans whose last use was in submission `tick` or before.
void gpu_memory_complete(GpuDevice *device, uint64_t tick);
// Cuts off what lies past `size` bytes as a span for the caller to free. NULL if there is none to be had.
GpuSpan *gpu_memory_split(GpuSpan *span, uint64_t size);
// Whether a span that shrank to `size` would keep a much larger block from any other use.
bool gpu_memory_would_strand(const GpuSpan *span, uint64_t size);
// Where the host can read a span of device memory, or NULL.
uint8_t *gpu_memory_window(GpuDevice *device, const GpuSpan *span);
// Memory that is dedicated to an image, for the caller to free.
GpuStatus gpu_memory_allocate_apart(GpuDevice *device, const VkMemoryRequirements *needs, VkImage image,
                                    VkDeviceMemory *memory);

#endif
