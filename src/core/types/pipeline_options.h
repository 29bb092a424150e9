// What a pipeline is built from.
#ifndef GPU_PIPELINE_OPTIONS_H
#define GPU_PIPELINE_OPTIONS_H

#include "core/types/binding.h"

#include <stddef.h>

// What work does with references, beyond using those that it is given.
typedef enum {
  GPU_FOLLOWS_REFERENCES = 1, // uses buffers that it finds in memory
  GPU_STORES_REFERENCES = 2,  // may write those that it finds in memory
  GPU_STORES_ARGUMENTS = 4,   // may write those that it is given
} GpuEffect;
typedef uint32_t GpuEffects;

// How a grid becomes workgroups. shaders/builtin/geometry.glsl does the same sums.
typedef struct {
  uint32_t tile[3]; // the part of the grid that a workgroup covers
  uint32_t flat;    // if not 0, the grid is one row, and its tiles may start up to `flat - 1` before it
} GpuGeometry;

typedef struct {
  const char *name; // in profiles
  const uint32_t *words;
  size_t word_count;
  const char *entry; // NULL for main
  GpuBindingList bindings;
  GpuGeometry geometry;
  GpuEffects effects;
  uint32_t subgroup_size; // 0 for any
  bool full_subgroups;
  bool is_builtin; // left out of the statistics
  bool is_pending; // a worker will bring its code
  bool prints;
  bool reads_inputs_late; // a thread may read its own element of an input after it has written an output
  // A message for each place that can fault, each ended by a NUL. The bytes 1 to 3 stand for its numbers.
  // The formats of printf are among them.
  const char *fault_texts;
  size_t fault_texts_size;
} GpuPipelineOptions;

#endif
