// Gives libFuzzer's inputs to the function of spec/stress/fuzz/targets.lua that FUZZ_TARGET names. The
// parsers are in Lua, so a hook tells the fuzzer which of their lines ran.
#include "../../support/hosts/host.h"

#include <stdint.h>

enum { COUNTERS = 1 << 16 };

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t counters[COUNTERS];

static void count_line(lua_State *L, lua_Debug *frame) {
  lua_getinfo(L, "S", frame);
  size_t file = frame->srclen * 31 + (size_t)frame->lastlinedefined;
  counters[(file * 977 + (size_t)frame->currentline) % COUNTERS]++;
}

static lua_State *open_target(void) {
  lua_State *L = host_open();
  lua_pushstring(L, getenv("FUZZ_TARGET"));
  host_call(L, "spec/stress/fuzz/targets.lua");
  lua_sethook(L, count_line, LUA_MASKLINE, 0);
  return L;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static lua_State *L;
  if (!L) L = open_target();
  lua_getglobal(L, "fuzz");
  lua_pushlstring(L, (const char *)data, size);
  if (lua_pcall(L, 1, 0, 0) == LUA_OK) return 0;
  (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  abort();
}
