// A block is one allocation of the driver's, with one VkBuffer over all of it unless it holds images.
#ifndef GPU_BLOCK_H
#define GPU_BLOCK_H

#include "core/vulkan/handle.h"

#include <volk.h>

typedef struct {
  struct GpuHeap *heap; // none for an import
  VkDeviceMemory memory;
  VkBuffer buffer;
  uint64_t size, address;
  uint64_t idle_since; // by its heap's clock
  uint8_t *mapped;
  bool has_window; // it is device memory that the host can read, slowly
  uint8_t *window; // mapped on first use
} GpuBlock;

// Gives a block of a known size its memory. It needs freeing even if this fails.
GpuStatus gpu_block_back(GpuDevice *device, GpuBlock *block, GpuMemoryKind kind, bool wants_window);
// The same with mapped memory, which lies on the device if there is room that the host can map.
GpuStatus gpu_block_back_near(GpuDevice *device, GpuBlock *block);
// The same with no VkBuffer.
GpuStatus gpu_block_back_images(GpuDevice *device, GpuBlock *block, uint32_t type);
void gpu_block_free(GpuDevice *device, const GpuBlock *block);
// Where the host can read a block of device memory, or NULL.
uint8_t *gpu_block_window(GpuDevice *device, GpuBlock *block);

// The steps of backing a block. `extra` extends the Vulkan call.
GpuStatus gpu_block_create_buffer(GpuDevice *device, GpuBlock *block, const void *extra,
                                  VkMemoryRequirements *needs);
uint32_t gpu_choose_memory_type(const GpuDevice *device, GpuMemoryKind kind, uint32_t allowed);
GpuStatus gpu_block_bind_memory(GpuDevice *device, GpuBlock *block, const void *extra, uint64_t size,
                                uint32_t type);
uint64_t gpu_buffer_address(const GpuDevice *device, VkBuffer buffer);

#endif
