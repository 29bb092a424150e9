// The layout of a pipeline that takes descriptors, and the pools of its sets.
#ifndef GPU_DESCRIPTOR_LAYOUT_H
#define GPU_DESCRIPTOR_LAYOUT_H

#include "core/types/binding.h"
#include "core/vulkan/retire.h"

#include <volk.h>

typedef struct GpuDescriptorSet GpuDescriptorSet;
typedef struct GpuDescriptorPool GpuDescriptorPool;

enum { GPU_SETS_PER_POOL = 32 };

struct GpuDescriptorSet {
  GpuRetired retired;
  struct GpuPipeline *pipeline; // owned while the set is in use
  VkDescriptorSet handle;
  GpuDescriptorSet *next_spare;
};

struct GpuDescriptorPool {
  VkDescriptorPool handle;
  GpuDescriptorPool *next;
  GpuDescriptorSet sets[GPU_SETS_PER_POOL];
};

typedef struct {
  VkDescriptorSetLayout set_layout;
  VkPipelineLayout pipeline_layout;
  GpuDescriptorPool *pools;
  GpuDescriptorSet *spare; // sets that no work uses any more
  bool uses_image_table;
  uint32_t count;
  GpuBinding bindings[];
} GpuDescriptorLayout;

extern const VkDescriptorType gpu_descriptor_types[GPU_BINDING_KINDS];

// A layout with all the push constants that the device has.
GpuStatus gpu_pipeline_layout_create(GpuDevice *device, const VkDescriptorSetLayout *sets, uint32_t set_count,
                                     VkPipelineLayout *created);

// It can give sets at once, but has no `pipeline_layout` until it is completed.
GpuStatus gpu_descriptor_layout_create(GpuDevice *device, const GpuBindingList *list,
                                       GpuDescriptorLayout **created);
GpuStatus gpu_descriptor_layout_complete(GpuDevice *device, GpuDescriptorLayout *descriptors);
// Destroys its Vulkan objects, as the device closes.
void gpu_descriptor_layout_stop(GpuDevice *device, GpuDescriptorLayout *descriptors);
void gpu_descriptor_layout_destroy(GpuDevice *device, GpuDescriptorLayout *descriptors);

#endif
