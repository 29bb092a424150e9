// Watches what the module asks of Vulkan.
#ifndef SPEC_WATCH_H
#define SPEC_WATCH_H

#include <gpucompute.h>

typedef struct {
  int objects; // made so far
  int submits, unlocked_submits;
} Watched;

extern Watched watched;

// Puts itself between the module and this device.
void watch(GpucomputeDevice *device);

#endif
