// Counts digits. For Onesweep, one dispatch finds where each digit of every pass starts, and clears the
// statuses. For the portable sort, a dispatch in each pass counts the digits of each segment.
#define COUNTED_PASSES (ONESWEEP != 0u ? KEY_SIZE : 1u)

shared uint digit_counts[COUNTED_PASSES][DIGITS];

void count_digits(uvec2 elements, uvec2 share) {
  UNROLLED(pass, COUNTED_PASSES) FOR_OWN_DIGITS(k) digit_counts[pass][own_digit(k)] = 0u;
  barrier();
  for (uint first = share.x + TEAM * RUN; first < share.y; first += TILE) {
    uvec2 keys[ROWS];
    load_keys(elements, first, share.y, keys);
    // Padding only adds to the highest digit of the last share, on which no start depends.
    UNROLLED(row, ROWS) UNROLLED(pass, COUNTED_PASSES) {
      atomicAdd(digit_counts[pass][digit_of(keys[row], ONESWEEP != 0u ? pass : sort_pass)], 1u);
    }
  }
  barrier();
}

#if ONESWEEP
void run_algorithm() {
  for (uint i = id; i < status_words; i += grid.x) status_buffer[i] = 0u;
  count_digits(element_address(false), share_of(element_count(), GROUP, GROUPS, TILE));
  UNROLLED(pass, COUNTED_PASSES) {
    uint counts[OWN_DIGITS], starts[OWN_DIGITS];
    FOR_OWN_DIGITS(k) counts[k] = digit_counts[pass][own_digit(k)];
    sum_lower_digits(counts, starts);
    FOR_OWN_DIGITS(k) atomicAdd(counter_buffer[FIRST_TALLY + pass * DIGITS + own_digit(k)], starts[k]);
    barrier();
  }
}
#else
uvec2 route_of(uint slot) { return uvec2(GROUP * SEGMENT + slot); }

void run_algorithm() {
  uvec2 share = min(uvec2(GROUP, GROUP + 1u) * SEGMENT, element_count());
#if KEY_SIZE == 1
  uint slots = share.y - share.x;
  move_elements(element_address(false), element_address(true), ELEMENT_SIZE, slots, THREAD, THREADS);
#if VALUE_SIZE > 0
  move_elements(value_address(false), value_address(true), VALUE_SIZE, slots, THREAD, THREADS);
#endif
#endif
  count_digits(element_address(KEY_SIZE > 1u && reads_spare()), share);
  FOR_OWN_DIGITS(k) status_buffer[own_digit(k) * GROUPS + GROUP] = digit_counts[0][own_digit(k)];
}
#endif
