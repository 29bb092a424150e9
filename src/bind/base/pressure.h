// Lua's collector cannot see GPU memory, so making a buffer drives it.
//
// A collection starts once the bytes held have grown by the *pause*. That is as much as a GPU writes in the
// time that a collection takes, so collecting costs no more than a part of the work that makes the garbage.
// It is less for a script that makes its garbage more slowly, and at most an eighth of the device. The
// collector then gets basic steps. In generational mode one of those is a whole minor collection. In
// incremental mode they are spread over a further growth, the *span*, so that no call pays for a whole cycle.
// A full collection is the last resort, for what such steps did not free.
#ifndef BIND_PRESSURE_H
#define BIND_PRESSURE_H

#include "bind/base/object.h"

extern const BindMethods bind_witness_methods;

void bind_relieve_pressure(lua_State *L, int device_index);

#endif
