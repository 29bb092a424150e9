#include "core/types/features.h"

static const char *const names[GPU_FEATURE_COUNT] = {
    [GPU_FLOAT64] = "float64",
    [GPU_FLOAT16] = "float16",
    [GPU_INT64] = "int64",
    [GPU_INT16] = "int16",
    [GPU_INT8] = "int8",
    [GPU_BUFFER_FLOAT_ATOMICS] = "buffer_float_atomics",
    [GPU_BUFFER_FLOAT_ATOMIC_ADD] = "buffer_float_atomic_add",
    [GPU_SHARED_FLOAT_ATOMICS] = "shared_float_atomics",
    [GPU_SHARED_FLOAT_ATOMIC_ADD] = "shared_float_atomic_add",
    [GPU_IMAGE_FLOAT_ATOMICS] = "image_float_atomics",
    [GPU_IMAGE_FLOAT_ATOMIC_ADD] = "image_float_atomic_add",
    [GPU_FLOAT_ATOMICS] = "float_atomics",
    [GPU_BUFFER_FLOAT64_ATOMICS] = "buffer_float64_atomics",
    [GPU_BUFFER_FLOAT64_ATOMIC_ADD] = "buffer_float64_atomic_add",
    [GPU_SHARED_FLOAT64_ATOMICS] = "shared_float64_atomics",
    [GPU_SHARED_FLOAT64_ATOMIC_ADD] = "shared_float64_atomic_add",
    [GPU_FLOAT64_ATOMICS] = "float64_atomics",
    [GPU_BUFFER_INT64_ATOMICS] = "buffer_int64_atomics",
    [GPU_SHARED_INT64_ATOMICS] = "shared_int64_atomics",
    [GPU_INT64_ATOMICS] = "int64_atomics",
    [GPU_IMAGE_ARRAYS] = "image_arrays",
    [GPU_EXTENDED_IMAGE_FORMATS] = "extended_image_formats",
    [GPU_UNFORMATTED_IMAGE_READS] = "unformatted_image_reads",
    [GPU_UNFORMATTED_IMAGE_WRITES] = "unformatted_image_writes",
    [GPU_ROBUST_IMAGES] = "robust_images",
    [GPU_UNIFORM_16BIT] = "uniform_16bit",
    [GPU_UNIFORM_8BIT] = "uniform_8bit",
    [GPU_MEMORY_MODEL] = "memory_model",
    [GPU_VARIABLE_POINTERS] = "variable_pointers",
    [GPU_SUBGROUP_VOTE] = "subgroup_vote",
    [GPU_SUBGROUP_ARITHMETIC] = "subgroup_arithmetic",
    [GPU_SUBGROUP_BALLOT] = "subgroup_ballot",
    [GPU_SUBGROUP_SHUFFLE] = "subgroup_shuffle",
    [GPU_SUBGROUP_CLUSTERED] = "subgroup_clustered",
    [GPU_SUBGROUP_QUAD] = "subgroup_quad",
    [GPU_SUBGROUP_PARTITION] = "subgroup_partition",
    [GPU_SUBGROUP_EXTENDED_TYPES] = "subgroup_extended_types",
    [GPU_SUBGROUP_SIZE_CONTROL] = "subgroup_size_control",
    [GPU_HOST_MEMORY] = "host_memory",
    [GPU_MATRIX_UNITS] = "matrix_units",
    [GPU_COOPERATIVE_MATRIX] = "cooperative_matrix",
    [GPU_COOPERATIVE_MATRIX_NV] = "cooperative_matrix_nv",
    [GPU_COOPERATIVE_MATRIX_NV2] = "cooperative_matrix_nv2",
    [GPU_NAN_PRESERVATION] = "nan_preservation",
    [GPU_IMPLICIT_HOST_BARRIER] = "implicit_host_barrier",
};

static const GpuFeatureSet parts[GPU_FEATURE_COUNT] = {
    [GPU_FLOAT_ATOMICS] = GPU_FEATURE_RANGE(GPU_BUFFER_FLOAT_ATOMICS, GPU_IMAGE_FLOAT_ATOMIC_ADD),
    [GPU_FLOAT64_ATOMICS] = GPU_FEATURE_RANGE(GPU_BUFFER_FLOAT64_ATOMICS, GPU_SHARED_FLOAT64_ATOMIC_ADD),
    [GPU_INT64_ATOMICS] = GPU_FEATURE_RANGE(GPU_BUFFER_INT64_ATOMICS, GPU_SHARED_INT64_ATOMICS),
};

const char *gpu_feature_name(GpuFeature feature) {
  return names[feature];
}

GpuFeatureSet gpu_features_with_dependents(GpuFeatureSet features) {
  if (features & GPU_FEATURE_BIT(GPU_FLOAT64)) features |= GPU_FEATURE_BIT(GPU_FLOAT64_ATOMICS);
  if (features & GPU_FEATURE_BIT(GPU_INT64)) features |= GPU_FEATURE_BIT(GPU_INT64_ATOMICS);
  for (int whole = 0; whole < GPU_FEATURE_COUNT; whole++) {
    if (features & GPU_FEATURE_BIT(whole)) features |= parts[whole];
  }
  return features;
}

GpuStatus gpu_feature_refuse(GpuFeature feature, GpuError *error) {
  gpu_error_set(error, "needs the feature %s", names[feature]);
  for (int whole = 0; whole < GPU_FEATURE_COUNT; whole++) {
    if (parts[whole] & GPU_FEATURE_BIT(feature)) gpu_error_append(error, " (one of the %s)", names[whole]);
  }
  gpu_error_append(error, ", which the device lacks");
  return GPU_MISUSE;
}
