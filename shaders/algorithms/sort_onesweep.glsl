// A pass of Onesweep (Adinets and Merrill): tiles look back for each digit's first index. It waits for
// workgroups that started earlier, and so needs a device that keeps them running.
//
// A status is a count of 30 bits under a state of 2. Each pass leaves running totals everywhere, and the next
// uses the other two states, so one clearing serves the whole sort.
#define LOOK_BACK 4u
#define COUNT_MASK 0x3FFFFFFFu
#define TILE_TOTAL (2u * sort_pass + 1u << 30)
#define RUNNING_TOTAL (2u * sort_pass + 2u << 30)

uvec2 status_address(uint tile, uint k) {
  return gpc_offset(gpc_address(status_buffer), tile * DIGITS + own_digit(k), 4u);
}

// Keys that change during the sort can overflow the count, and a wrong state would be waited on for ever.
uint running_status(uint total) { return RUNNING_TOTAL | total & COUNT_MASK; }

uint digit_starts[OWN_DIGITS]; // in the first tile

void announce_count(uint tile, uint k, uint count) {
  uint status = TILE_TOTAL | count;
  if (tile == 0u) {
    digit_starts[k] = atomicExchange(counter_buffer[FIRST_TALLY + sort_pass * DIGITS + own_digit(k)], 0u);
    status = running_status(digit_starts[k] + count);
  }
  store_shared_word(status_address(tile, k), 0u, status);
}

// Reads LOOK_BACK tiles at a time, since each read is a round trip to the cache.
uint first_index(uint tile, uint k, uint count) {
  if (tile == 0u) return digit_starts[k];
  uint total = 0u, end = tile;
  bool found = false;
  while (!found) {
    uint statuses[LOOK_BACK];
    UNROLLED(i, LOOK_BACK) statuses[i] = load_shared_word(status_address(end - min(i + 1u, end), k), 0u);
    bool going = true;
    UNROLLED(i, LOOK_BACK) {
      uint state = statuses[i] & ~COUNT_MASK;
      bool running = going && state == RUNNING_TOTAL;
      going = going && state == TILE_TOTAL;
      if (going || running) total += statuses[i];
      if (going) end--;
      found = found || running;
    }
  }
  total &= COUNT_MASK;
  store_shared_word(status_address(tile, k), 0u, running_status(total + count));
  return total;
}

void run_algorithm() {
  uint tile = take_ticket(), count = element_count();
  if (tile * TILE >= count) return;
  sort_tile(tile, count);
}
