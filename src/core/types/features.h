// Optional device features, by the names that users see.
#ifndef GPU_FEATURES_H
#define GPU_FEATURES_H

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
  GPU_FLOAT64,
  GPU_FLOAT16,
  GPU_INT64,
  GPU_INT16,
  GPU_INT8,
  GPU_BUFFER_FLOAT_ATOMICS,
  GPU_BUFFER_FLOAT_ATOMIC_ADD,
  GPU_SHARED_FLOAT_ATOMICS,
  GPU_SHARED_FLOAT_ATOMIC_ADD,
  GPU_IMAGE_FLOAT_ATOMICS,
  GPU_IMAGE_FLOAT_ATOMIC_ADD,
  GPU_FLOAT_ATOMICS,
  GPU_BUFFER_FLOAT64_ATOMICS,
  GPU_BUFFER_FLOAT64_ATOMIC_ADD,
  GPU_SHARED_FLOAT64_ATOMICS,
  GPU_SHARED_FLOAT64_ATOMIC_ADD,
  GPU_FLOAT64_ATOMICS,
  GPU_BUFFER_INT64_ATOMICS,
  GPU_SHARED_INT64_ATOMICS,
  GPU_INT64_ATOMICS,
  GPU_IMAGE_ARRAYS,
  GPU_EXTENDED_IMAGE_FORMATS,
  GPU_UNFORMATTED_IMAGE_READS,
  GPU_UNFORMATTED_IMAGE_WRITES,
  GPU_ROBUST_IMAGES,
  GPU_UNIFORM_16BIT,
  GPU_UNIFORM_8BIT,
  GPU_MEMORY_MODEL,
  GPU_VARIABLE_POINTERS,
  GPU_SUBGROUP_VOTE,
  GPU_SUBGROUP_ARITHMETIC,
  GPU_SUBGROUP_BALLOT,
  GPU_SUBGROUP_SHUFFLE,
  GPU_SUBGROUP_CLUSTERED,
  GPU_SUBGROUP_QUAD,
  GPU_SUBGROUP_PARTITION,
  GPU_SUBGROUP_EXTENDED_TYPES,
  GPU_SUBGROUP_SIZE_CONTROL,
  GPU_HOST_MEMORY,
  GPU_MATRIX_UNITS,
  GPU_COOPERATIVE_MATRIX,
  GPU_COOPERATIVE_MATRIX_NV,
  GPU_COOPERATIVE_MATRIX_NV2,
  GPU_NAN_PRESERVATION,
  GPU_IMPLICIT_HOST_BARRIER,
  GPU_FEATURE_COUNT,
} GpuFeature;

typedef uint64_t GpuFeatureSet;
_Static_assert(GPU_FEATURE_COUNT <= 64, "each feature has a bit");
#define GPU_FEATURE_BIT(feature) ((GpuFeatureSet)1 << (feature))
// Both ends are included.
#define GPU_FEATURE_RANGE(first, last) (2 * GPU_FEATURE_BIT(last) - GPU_FEATURE_BIT(first))

const char *gpu_feature_name(GpuFeature feature);
// Adds the atomics of each type, and the parts of each feature that sums up others, as float_atomics does.
GpuFeatureSet gpu_features_with_dependents(GpuFeatureSet features);
// Fails with the message for a kernel that needs the feature on a device that lacks it.
GpuStatus gpu_feature_refuse(GpuFeature feature, GpuError *error);

#endif
