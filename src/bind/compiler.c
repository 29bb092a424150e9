#include "bind/compiler.h"
#include "bind/raise.h"
#include "core/compiler.h"
#include "core/embedded.h"

#include <stdlib.h>

// Owns the compiler's output while it is copied to Lua, which can fail.
typedef struct {
  const BindClass *class;
  GpuCompilerOutput output;
} Output;

static void free_output(Output *object) {
  free(object->output.data);
  object->output.data = NULL;
}

// (source) -> result | nil, log
static int translate(lua_State *L, GpuStatus (*translator)(const char *, GpuCompilerOutput *)) {
  const char *source = luaL_checkstring(L, 1);
  Output *object = bind_new_object(L, &bind_output_class, sizeof *object);
  GpuStatus status = translator(source, &object->output);
  if (!object->output.data) bind_raise(L, "out of host memory");
  lua_pushnil(L);
  lua_pushlstring(L, object->output.data, object->output.size);
  free_output(object);
  return status == GPU_OK ? 1 : 2;
}

static int preprocess(lua_State *L) {
  return translate(L, gpu_preprocess);
}

static int compile(lua_State *L) {
  return translate(L, gpu_compile);
}

// shader(name) -> the text of that file of shaders/, or nil
static int shader(lua_State *L) {
  lua_pushstring(L, gpu_embedded_shader(luaL_checkstring(L, 1)));
  return 1;
}

static int finalize(lua_State *L) {
  free_output(bind_check_object(L, 1, &bind_output_class));
  return 0;
}

const BindClass bind_output_class = {.name = "output",
                                     .metamethods = (const luaL_Reg[]){{"__gc", finalize}, {NULL, NULL}}};

const luaL_Reg bind_compiler_functions[] = {
    {"preprocess", preprocess}, {"compile", compile}, {"shader", shader}, {NULL, NULL}};
