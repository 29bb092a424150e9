// glslang and the built-in GLSL files, for the Lua code that generates kernels.
#ifndef BIND_COMPILER_H
#define BIND_COMPILER_H

#include "bind/object.h"

extern const BindClass bind_output_class;
extern const luaL_Reg bind_compiler_functions[];

#endif
