// What a device is like, and what it has done.
#ifndef GPU_DEVICE_INFO_H
#define GPU_DEVICE_INFO_H

#include "core/types/features.h"

#include <stdbool.h>
#include <stdint.h>

enum { GPU_MAX_ADAPTERS = 32, GPU_NAME_SIZE = 256 };

// In order of preference.
typedef enum { GPU_DISCRETE, GPU_INTEGRATED, GPU_VIRTUAL, GPU_CPU } GpuDeviceKind;

typedef struct {
  char name[GPU_NAME_SIZE];
  GpuDeviceKind kind;
  uint32_t api_version;        // as Vulkan packs it
  char problem[GPU_NAME_SIZE]; // why it cannot be opened, or empty
} GpuAdapter;

typedef struct {
  GpuAdapter items[GPU_MAX_ADAPTERS];
  uint32_t count;
} GpuAdapterList;

typedef struct {
  uint64_t memory, buffer_size;
  uint32_t subgroup_size, min_subgroup_size, max_subgroup_size;
  uint32_t workgroup_subgroups, workgroup_threads, workgroup_size[3], workgroup_count[3];
  uint32_t shared_memory, push_constants;
  uint32_t matrix_shape[3]; // rows, columns and terms of a subgroup's product of halves with float sums, or 0
} GpuLimits;

typedef struct {
  GpuAdapter adapter;
  uint32_t vendor, model; // PCI or Khronos ids
  const char *driver;
  char driver_version[GPU_NAME_SIZE];
  GpuFeatureSet features;
  GpuLimits limits;
  bool cuts_loops;      // the driver silently ends a thread's loops after 65,535 iterations
  bool is_over_metal;   // the driver translates kernels to Metal's language
  GpuError passed_over; // why no better device could be opened, or empty
} GpuDeviceInfo;

typedef struct {
  uint64_t buffers, bytes, dispatches, barriers, submits, compiles, cache_hits;
  uint64_t held_bytes;        // `bytes` plus futures, command lists and staging
  uint64_t held_shared_bytes; // the part of that in shared memory of ours
  uint64_t reserved_bytes;    // taken from the driver
  uint64_t staging_bytes;
  uint64_t reference_steps; // how often a walk has looked at a target of a reference set
} GpuStats;

typedef enum { GPU_MEMORY_DEVICE, GPU_MEMORY_SHARED, GPU_MEMORY_KINDS } GpuMemoryKind;

const char *gpu_device_kind_name(GpuDeviceKind kind);
// Whether a kernel can count on the size of its subgroups: there is only one, or it can be pinned.
bool gpu_has_fixed_subgroups(const GpuDeviceInfo *info);

#endif
