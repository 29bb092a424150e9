// Devices as Lua objects, and the current one.
#ifndef BIND_DEVICE_H
#define BIND_DEVICE_H

#include "bind/base/object.h"
#include "bind/base/raise.h"

// For one kind of memory on one device. See pressure.h.
typedef struct {
  uint64_t kept;       // the least held since the last collection ended
  uint64_t surviving;  // the same, since the last thorough one
  uint64_t reserved;   // from the driver, as that one ended
  uint64_t cost_ns;    // of the last collection
  uint64_t ended_ns;   // when that ended
  uint64_t enough;     // a pause that would have left the script most of the time before it
  uint64_t dispatches; // the device's count when that ended
  uint64_t steps;      // taken in the collection that is under way
} BindPressure;

typedef struct {
  const BindClass *class;
  GpuDevice *device; // NULL once finalized
  BindPressure pressures[GPU_MEMORY_KINDS];
} BindDevice;

extern const BindMethods bind_device_methods;
extern const luaL_Reg bind_device_functions[];

GpuDevice *bind_check_device(lua_State *L, int index);
// Pushes it too.
GpuDevice *bind_open_as_current(lua_State *L, GpuDeviceOptions options);
// Sets the function that is called with each device that this state opens.
void bind_after_opening_devices(lua_State *L, lua_CFunction function);
// Pushes the current device, and opens the best one if there is none.
GpuDevice *bind_push_current_device(lua_State *L);
// Replaces a nil at `index` with the current device.
GpuDevice *bind_device_or_current(lua_State *L, int index);
void bind_push_device(lua_State *L, const GpuDevice *device);
// Pushes a list of the devices that are open.
int bind_push_open_devices(lua_State *L);

// Frees all that it can, after memory has run out.
void bind_reclaim(lua_State *L, GpuDevice *device);

// Makes a call to the core, and raises if it fails. Out of memory, it collects garbage and tries again, so
// both expressions must look up afresh whatever a finalizer could release.
#define BIND_CALL(L, device, call)                                                                           \
  do {                                                                                                       \
    GpuStatus outcome = (call);                                                                              \
    if (outcome == GPU_OUT_OF_MEMORY) {                                                                      \
      bind_reclaim(L, device);                                                                               \
      outcome = (call);                                                                                      \
    }                                                                                                        \
    bind_check(L, device, outcome);                                                                          \
  } while (0)

#endif
