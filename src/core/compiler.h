// GLSL to SPIR-V, in process.
#ifndef GPU_COMPILER_H
#define GPU_COMPILER_H

#include "core/error.h"

#include <stddef.h>

// The result, or after GPU_MISUSE the compiler's log. The caller frees `data`.
typedef struct {
  char *data;
  size_t size;
} GpuCompilerOutput;

GpuStatus gpu_preprocess(const char *source, GpuCompilerOutput *output);
GpuStatus gpu_compile(const char *source, GpuCompilerOutput *output);
// Also takes what OpenGL allows: uniforms outside blocks, and resources with no binding.
GpuStatus gpu_compile_foreign(const char *source, GpuCompilerOutput *output);

#endif
