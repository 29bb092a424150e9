// Usage: states COUNT SCRIPT KEEPER
// Runs SCRIPT in each of COUNT short-lived Lua states. One long-lived state runs KEEPER at the start and
// after each of them. Both get the number of the round.
#include "host.h"

int main(int argc, char **argv) {
  if (argc != 4) return EXIT_FAILURE;
  long count = strtol(argv[1], NULL, 10);
  lua_State *keeper = host_open();
  host_run(keeper, argv[3], 0);
  for (int round = 1; round <= count; round++) {
    host_run_in_new_state(argv[2], round);
    host_run(keeper, argv[3], round);
  }
  lua_close(keeper);
  return EXIT_SUCCESS;
}
