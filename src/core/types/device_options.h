// How to ask for a device.
#ifndef GPU_DEVICE_OPTIONS_H
#define GPU_DEVICE_OPTIONS_H

#include "core/types/features.h"

#include <stdbool.h>
#include <stdint.h>

// Takes what kernels print, a message at a time. It must not call back into the module.
typedef struct {
  void (*write)(void *context, bool is_warning, const char *text);
  void *context;
} GpuLogSink;

// What a host program can choose for every device of its Lua state.
typedef struct {
  const char *cache_folder; // or "off"
  GpuLogSink log;
} GpuServices;

// Asked now and then during a long wait, which ends if it returns true. It must not call back into the
// module.
typedef struct {
  bool (*is_pending)(void *context);
  void *context;
} GpuInterrupt;

enum { GPU_WAIT_SLICE_NS = 20000000 }; // how soon a wait notices one

static inline GpuStatus gpu_interrupt_check(const GpuInterrupt *interrupt, GpuError *error) {
  bool is_pending = interrupt->is_pending && interrupt->is_pending(interrupt->context);
  return is_pending ? GPU_FAIL(error, GPU_INTERRUPTED, "interrupted!") : GPU_OK;
}

// All zero asks for the best device.
typedef struct {
  const char *name; // any part of it, in any case
  uint32_t index;   // from 1
  bool validate;
  GpuFeatureSet without;
  const struct GpucomputeDevice *host; // in place of all that
  GpuServices services;
  GpuInterrupt interrupt;
} GpuDeviceOptions;

#endif
