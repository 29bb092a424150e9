#include "host/call.h"

static const char runner_key, message_key; // in the registry

typedef struct {
  HostTask task;
  void *data;
  int results;
} Call;

static int run(lua_State *L) {
  Call *call = lua_touserdata(L, 2);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &message_key) == LUA_TNIL) {
    // With the key in place, keeping a message cannot fail. LuaJIT would make a new closure for each call.
    lua_pushcfunction(L, run);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &runner_key);
    lua_pushliteral(L, "");
    lua_rawsetp(L, LUA_REGISTRYINDEX, &message_key);
  }
  lua_settop(L, HOST_VALUE);
  call->results = call->task(L, call->data);
  return call->results;
}

static void keep_message(lua_State *L) {
  bool has_place = lua_rawgetp(L, LUA_REGISTRYINDEX, &message_key) != LUA_TNIL;
  lua_pop(L, 1);
  if (has_place) lua_rawsetp(L, LUA_REGISTRYINDEX, &message_key);
}

bool host_call(lua_State *L, int index, HostTask task, void *data) {
  if (!lua_checkstack(L, 4)) return false;
  int top = lua_gettop(L);
  int value = index == 0 ? top + 1 : lua_absindex(L, index);
  Call call = {.task = task, .data = data};
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &runner_key) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_pushcfunction(L, run);
  }
  if (value > top) {
    lua_pushnil(L);
  } else {
    lua_pushvalue(L, value);
  }
  lua_pushlightuserdata(L, &call);
  bool succeeded = lua_pcall(L, 2, 1, 0) == LUA_OK;
  if (!succeeded) keep_message(L);
  lua_settop(L, succeeded ? top + call.results : top);
  return succeeded;
}

const char *gpucompute_error(lua_State *L) {
  if (!lua_checkstack(L, 1)) return "the Lua stack is full";
  bool is_text = lua_rawgetp(L, LUA_REGISTRYINDEX, &message_key) == LUA_TSTRING;
  const char *message = is_text ? lua_tostring(L, -1) : "not enough memory";
  lua_pop(L, 1); // the registry keeps it alive
  return message;
}

void host_require(lua_State *L, const char *name) {
  lua_getglobal(L, "require");
  if (!lua_isfunction(L, -1)) bind_raise(L, "gpucompute needs Lua's package library");
  lua_pushstring(L, name);
  lua_call(L, 1, 1);
}

GpuDevice *host_push_device(lua_State *L) {
  host_require(L, "gpucompute");
  lua_pop(L, 1);
  return bind_push_current_device(L);
}
