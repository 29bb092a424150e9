#include "core/log.h"
#include "core/state.h"

#include <stdio.h>

void gpu_device_set_log(GpuDevice *device, GpuLogSink sink) {
  device->log = sink;
}

void gpu_log(const GpuDevice *device, const char *text) {
  if (device->log.write) {
    device->log.write(device->log.context, text);
  } else {
    (void)fputs(text, stdout);
    (void)fflush(stdout);
  }
}
