// The only state that belongs to the whole process: what volk, glslang and exit() force on us.
#ifndef GPU_PROCESS_H
#define GPU_PROCESS_H

#include "core/device.h"

#include <volk.h>

// NULL if no Vulkan loader is installed.
PFN_vkGetInstanceProcAddr gpu_process_loader(void);
void gpu_process_load_device_table(struct VolkDeviceTable *table, VkDevice device,
                                   PFN_vkGetDeviceProcAddr lookup);
void gpu_process_start_compiler(void);

// Drivers crash if exit() tears them down in the middle of work, so it waits for watched devices first.
void gpu_process_watch(GpuDevice *device);
void gpu_process_unwatch(GpuDevice *device);

#endif
