// What the C hosts share: each runs Lua files in states of its own.
#ifndef SPEC_HOST_H
#define SPEC_HOST_H

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__clang__)
// Drivers stay loaded, or what their globals point at would count as leaked.
int dlclose(void *library) {
  (void)library;
  return 0;
}
#endif

static inline lua_State *host_open(void) {
  lua_State *L = luaL_newstate();
  if (!L) abort();
  luaL_openlibs(L);
  return L;
}

// Runs the file with the whole stack as its arguments. An error ends the process.
static inline void host_call(lua_State *L, const char *path) {
  int status = luaL_loadfile(L, path);
  if (status == LUA_OK) {
    lua_insert(L, 1);
    status = lua_pcall(L, lua_gettop(L) - 1, 0, 0);
  }
  if (status == LUA_OK) return;
  (void)fprintf(stderr, "%s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : luaL_typename(L, -1));
  exit(EXIT_FAILURE);
}

static inline void host_run(lua_State *L, const char *path, int argument) {
  lua_pushinteger(L, argument);
  host_call(L, path);
}

static inline void host_run_in_new_state(const char *path, int argument) {
  lua_State *L = host_open();
  host_run(L, path, argument);
  lua_close(L);
}

#endif
