// Asks a physical device what it can do, and creates the logical device with what we use of that.
#ifndef GPU_NEGOTIATE_H
#define GPU_NEGOTIATE_H

#include "core/device.h"

// Fills in the device's info, handle, function table and queue family.
GpuStatus gpu_negotiate_device(GpuDevice *device, GpuFeatureSet without);

#endif
