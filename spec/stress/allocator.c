// A Lua module that fails one of Lua's allocations.
#include <lauxlib.h>

#include <stdbool.h>

typedef struct {
  lua_Alloc allocate;
  void *context;
  lua_Integer countdown, failures;
  bool has_failed;
} Plan;

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
  Plan *plan = context;
  bool grows = size > (block ? old_size : 0);
  if (grows && --plan->countdown <= 0 && plan->failures-- > 0) {
    plan->has_failed = true;
    return NULL;
  }
  return plan->allocate(plan->context, block, old_size, size);
}

// (the number of the allocation, how many fail from there on, function, ...) -> whether any did, and then
// the first two results of pcall
static int call(lua_State *L) {
  Plan plan = {.countdown = luaL_checkinteger(L, 1), .failures = luaL_checkinteger(L, 2)};
  plan.allocate = lua_getallocf(L, &plan.context);
  lua_setallocf(L, allocate, &plan);
  int status = lua_pcall(L, lua_gettop(L) - 3, 1, 0);
  lua_setallocf(L, plan.allocate, plan.context);
  lua_pushboolean(L, plan.has_failed);
  lua_pushboolean(L, status == 0);
  lua_pushvalue(L, -3);
  return 3;
}

__attribute__((visibility("default"))) int luaopen_spec_allocator(lua_State *L) {
  lua_pushcfunction(L, call);
  return 1;
}
