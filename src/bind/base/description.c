#include "bind/base/description.h"
#include "bind/base/library.h"
#include "bind/base/raise.h"

#define SET_INTEGER(L, record, member)                                                                       \
  (lua_pushinteger(L, (lua_Integer)(record).member), lua_setfield(L, -2, #member))

static int display(lua_State *L) {
  bind_push_library_function(L, "gpucompute.display.devices", lua_tostring(L, lua_upvalueindex(1)));
  lua_pushvalue(L, 1);
  bind_call_library(L, BIND_LEADING_ARGUMENTS + 1, 1);
  return 1;
}

// Makes the table on top print through a function of display/devices.lua. `name` is a literal.
static void print_as(lua_State *L, const char *name) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, name) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_createtable(L, 0, 1);
    lua_pushstring(L, name);
    lua_pushcclosure(L, display, 1);
    lua_setfield(L, -2, "__tostring");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, name);
  }
  lua_setmetatable(L, -2);
}

static void set_unless_empty(lua_State *L, const char *name, const char *text) {
  if (!*text) return;
  lua_pushstring(L, text);
  lua_setfield(L, -2, name);
}

static void push_adapter(lua_State *L, const GpuAdapter *adapter) {
  lua_newtable(L);
  lua_pushstring(L, adapter->name);
  lua_setfield(L, -2, "name");
  lua_pushstring(L, gpu_device_kind_name(adapter->kind));
  lua_setfield(L, -2, "kind");
  set_unless_empty(L, "problem", adapter->problem);
}

static void push_features(lua_State *L, GpuFeatureSet features) {
  lua_createtable(L, 0, GPU_FEATURE_COUNT);
  for (int feature = 0; feature < GPU_FEATURE_COUNT; feature++) {
    lua_pushboolean(L, (features & GPU_FEATURE_BIT(feature)) != 0);
    lua_setfield(L, -2, gpu_feature_name(feature));
  }
}

static void set_axes(lua_State *L, const char *name, const uint32_t values[3]) {
  lua_createtable(L, 3, 0);
  for (int axis = 0; axis < 3; axis++) {
    lua_pushinteger(L, values[axis]);
    lua_rawseti(L, -2, axis + 1);
  }
  lua_setfield(L, -2, name);
}

static void push_limits(lua_State *L, const GpuLimits *limits) {
  lua_newtable(L);
  SET_INTEGER(L, *limits, memory);
  SET_INTEGER(L, *limits, buffer_size);
  SET_INTEGER(L, *limits, subgroup_size);
  SET_INTEGER(L, *limits, min_subgroup_size);
  SET_INTEGER(L, *limits, max_subgroup_size);
  SET_INTEGER(L, *limits, workgroup_subgroups);
  SET_INTEGER(L, *limits, workgroup_threads);
  SET_INTEGER(L, *limits, shared_memory);
  SET_INTEGER(L, *limits, push_constants);
  set_axes(L, "workgroup_size", limits->workgroup_size);
  set_axes(L, "workgroup_count", limits->workgroup_count);
  set_axes(L, "matrix_shape", limits->matrix_shape);
}

void bind_push_description(lua_State *L, const GpuDeviceInfo *info) {
  push_adapter(L, &info->adapter);
  SET_INTEGER(L, *info, vendor);
  SET_INTEGER(L, *info, model);
  lua_pushstring(L, info->driver);
  lua_setfield(L, -2, "driver");
  lua_pushstring(L, info->driver_version);
  lua_setfield(L, -2, "driver_version");
  lua_pushboolean(L, gpu_has_fixed_subgroups(info));
  lua_setfield(L, -2, "has_fixed_subgroups");
  set_unless_empty(L, "passed_over", info->passed_over.message);
  lua_pushboolean(L, info->cuts_loops);
  lua_setfield(L, -2, "cuts_loops");
  lua_pushboolean(L, info->is_over_metal);
  lua_setfield(L, -2, "is_over_metal");
  push_features(L, info->features);
  print_as(L, "facts");
  lua_setfield(L, -2, "features");
  push_limits(L, &info->limits);
  print_as(L, "facts");
  lua_setfield(L, -2, "limits");
}

void bind_push_statistics(lua_State *L, GpuStats stats) {
  lua_createtable(L, 0, sizeof stats / sizeof stats.bytes);
  SET_INTEGER(L, stats, buffers);
  SET_INTEGER(L, stats, bytes);
  SET_INTEGER(L, stats, dispatches);
  SET_INTEGER(L, stats, barriers);
  SET_INTEGER(L, stats, submits);
  SET_INTEGER(L, stats, compiles);
  SET_INTEGER(L, stats, cache_hits);
  SET_INTEGER(L, stats, held_bytes);
  SET_INTEGER(L, stats, reserved_bytes);
  SET_INTEGER(L, stats, staging_bytes);
  print_as(L, "facts");
}

static int list_devices(lua_State *L) {
  GpuAdapterList list;
  GpuError error;
  if (gpu_list_adapters(&list, &error) != GPU_OK) bind_raise(L, "%s", error.message);
  lua_createtable(L, (int)list.count, 0);
  for (uint32_t i = 0; i < list.count; i++) {
    push_adapter(L, &list.items[i]);
    print_as(L, "adapter");
    lua_rawseti(L, -2, (int)i + 1);
  }
  print_as(L, "adapters");
  return 1;
}

static int all_features(lua_State *L) {
  push_features(L, ~(GpuFeatureSet)0);
  return 1;
}

const luaL_Reg bind_description_functions[] = {
    {"devices", list_devices}, {"all_features", all_features}, {NULL, NULL}};
