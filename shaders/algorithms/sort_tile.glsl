// Sorts a tile by one digit in shared memory, then writes each digit's elements side by side. Keys and values
// of one or two words pass through shared memory themselves (DIRECT), one after the other. Others leave a
// note there of their digit and index, and are then copied from where they lie.
#define VALUE_WORDS (DIRECT * VALUE_SIZE / 4)

// The tile takes the place of the teams' counters, once every element has its slot.
shared uint tile_words[max(TEAMS * DIGITS, PLANES * TILE)];
shared uint digit_bases[DIGITS]; // added to a slot, gives the element's new index

#define NEXT_SLOT(team, digit) tile_words[(team) * DIGITS + (digit)]
#define SORTED(plane, slot) tile_words[(plane) * TILE + (slot)]

// The two sorts differ in how they learn the first index of each of a tile's digits.
void announce_count(uint tile, uint k, uint count);
uint first_index(uint tile, uint k, uint count);

uint first_in_tile;
uint slot_pairs[(ROWS + 1u) / 2u]; // two to a register, so that more workgroups fit on the device

void set_slot(uint row, uint slot) {
  slot_pairs[row / 2u] = row % 2u == 0u ? slot : slot_pairs[row / 2u] + slot * 0x10000u;
}

uint slot_of(uint row) { return slot_pairs[row / 2u] >> row % 2u * 16u & 0xFFFFu; }

uvec2 route_of(uint slot) {
  uint note = SORTED(0u, slot);
  return uvec2(first_in_tile + (note >> 8), digit_bases[note % DIGITS] + slot);
}

uvec2 lanes_alike(uint digit, uint bit) {
  bool set = (digit & bit) != 0u;
  uvec2 lanes = lanes_where(set);
  return set ? lanes : ~lanes;
}

// NVIDIA's subgroupPartitionNV is slower than these ballots.
uvec2 lanes_with_digit(uint digit) {
  uvec2 team = LANES == 64u ? uvec2(~0u) : uvec2(~0u >> (32u - LANES) % 32u, 0u);
  return team & lanes_alike(digit, 1u) & lanes_alike(digit, 2u) & lanes_alike(digit, 4u) &
         lanes_alike(digit, 8u) & lanes_alike(digit, 16u) & lanes_alike(digit, 32u) &
         lanes_alike(digit, 64u) & lanes_alike(digit, 128u);
}

// Lanes with the same digit take consecutive slots, in order.
uint take_slot(uint digit) {
#if LANES > 1
  uvec2 peers = lanes_with_digit(digit);
  ivec2 lower = bitCount(peers & gl_SubgroupLtMask.xy);
  bool is_last = (peers & gl_SubgroupGtMask.xy) == uvec2(0u);
  uint slot = NEXT_SLOT(TEAM, digit) + uint(lower.x + lower.y);
  team_barrier();
  if (is_last) NEXT_SLOT(TEAM, digit) = slot + 1u;
  team_barrier();
  return slot;
#else
  return NEXT_SLOT(TEAM, digit)++;
#endif
}

// Counts the tile's digits, and gives each team its first slot for each.
void plan_slots(uint tile, uvec2 keys[ROWS], out uint counts[OWN_DIGITS], out uint starts[OWN_DIGITS]) {
  for (uint i = 0u; i < DIGITS / LANES; i++) NEXT_SLOT(TEAM, i * LANES + LANE) = 0u;
  team_barrier();
  UNROLLED(row, ROWS) atomicAdd(NEXT_SLOT(TEAM, digit_of(keys[row], sort_pass)), 1u);
  barrier();
  FOR_OWN_DIGITS(k) {
    counts[k] = 0u;
    for (uint team = 0u; team < TEAMS; team++) counts[k] += NEXT_SLOT(team, own_digit(k));
    announce_count(tile, k, counts[k]);
  }
  sum_lower_digits(counts, starts);
  FOR_OWN_DIGITS(k) {
    uint slot = starts[k];
    for (uint team = 0u; team < TEAMS; team++) {
      uint count = NEXT_SLOT(team, own_digit(k));
      NEXT_SLOT(team, own_digit(k)) = slot;
      slot += count;
    }
  }
  barrier();
}

void place_key(uint row, uvec2 key) {
#if DIRECT
  UNROLLED(w, KEY_WORDS) SORTED(w, slot_of(row)) = key[w];
#else
  SORTED(0u, slot_of(row)) = TEAM * RUN + row * LANES + LANE << 8 | digit_of(key, sort_pass);
#endif
}

// Runs the statement for each of this thread's slots below `filled`. Padding has sorted past those.
#define FOR_FILLED_SLOTS(statement) \
  if (filled == TILE) { \
    UNROLLED(row, ROWS) { uint slot = row * THREADS + THREAD; statement; } \
  } else { \
    UNROLLED(row, ROWS) { uint slot = row * THREADS + THREAD; if (slot < filled) statement; } \
  }

// Returns its new index.
uint write_key(uint slot) {
  uvec2 key = uvec2(SORTED(0u, slot), KEY_WORDS == 2u ? SORTED(PLANES - 1u, slot) : 0u);
  uint index = digit_bases[digit_of(key, sort_pass)] + slot;
  ElementWords target = ElementWords(gpc_offset(element_address(!reads_spare()), index, ELEMENT_SIZE));
  UNROLLED(w, KEY_WORDS) target.at[w] = key[w];
  return index;
}

#if VALUE_WORDS > 0
uint values[ROWS][VALUE_WORDS];

void load_values(uint first, uint end) {
  ElementWords source = ElementWords(gpc_offset(value_address(reads_spare()), first + LANE, VALUE_SIZE));
  if (first + RUN <= end) {
    UNROLLED(row, ROWS) UNROLLED(w, VALUE_WORDS) values[row][w] = source.at[row * LANES * VALUE_WORDS + w];
    return;
  }
  UNROLLED(row, ROWS) UNROLLED(w, VALUE_WORDS) {
    values[row][w] = 0u;
    if (first + LANE + row * LANES < end) values[row][w] = source.at[row * LANES * VALUE_WORDS + w];
  }
}

void write_value(uint slot, uint index) {
  ElementWords target = ElementWords(gpc_offset(value_address(!reads_spare()), index, VALUE_SIZE));
  UNROLLED(w, VALUE_WORDS) target.at[w] = SORTED(w, slot);
}
#endif

void write_tile(uint filled) {
#if VALUE_WORDS > 0
  uint indices[ROWS];
  FOR_FILLED_SLOTS(indices[row] = write_key(slot))
  load_values(first_in_tile + TEAM * RUN, first_in_tile + filled);
  barrier();
  UNROLLED(row, ROWS) UNROLLED(w, VALUE_WORDS) SORTED(w, slot_of(row)) = values[row][w];
  barrier();
  FOR_FILLED_SLOTS(write_value(slot, indices[row]))
#elif DIRECT
  FOR_FILLED_SLOTS(write_key(slot))
#else
  bool spare = reads_spare();
  move_elements(element_address(spare), element_address(!spare), ELEMENT_SIZE, filled, THREAD, THREADS);
#if VALUE_SIZE > 0
  move_elements(value_address(spare), value_address(!spare), VALUE_SIZE, filled, THREAD, THREADS);
#endif
#endif
}

void sort_tile(uint tile, uint count) {
  first_in_tile = tile * TILE;
  uvec2 keys[ROWS];
  load_keys(element_address(reads_spare()), first_in_tile + TEAM * RUN, count, keys);
  uint counts[OWN_DIGITS], starts[OWN_DIGITS];
  plan_slots(tile, keys, counts, starts);
  // Leaves out the padding. Done any later, it makes NVIDIA's code for pairs a third slower.
  FOR_OWN_DIGITS(k) counts[k] = min(counts[k], count - first_in_tile - starts[k]);
  FOR_ROWS(set_slot(row, take_slot(digit_of(keys[row], sort_pass))))
  barrier();
  UNROLLED(row, ROWS) place_key(row, keys[row]);
  FOR_OWN_DIGITS(k) {
    // Keys that changed after they were counted, as a host's array can, must not lead past the end.
    digit_bases[own_digit(k)] = min(first_index(tile, k, counts[k]), count - counts[k]) - starts[k];
  }
  barrier();
  write_tile(min(count - first_in_tile, TILE));
}
