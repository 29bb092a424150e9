// The bindings are written against Lua 5.4's C API. What differs in other Luas belongs here.
#ifndef BIND_COMPAT_H
#define BIND_COMPAT_H

#include <lauxlib.h>
#include <lua.h>

#endif
