// A filter in one pass over the data. A tile waits in registers while it looks back for its place. Each team
// then packs its matches into shared memory, STAGED_ROWS rows at a time, and writes them side by side. It
// packs elements of one word (DIRECT), or else their indices. An item is (1 for a match or 0, that word).
#define STAGED_ROWS min(ROWS, PACK > 4 ? 1 : 4)
#define STAGE (STAGED_ROWS * ROW)

shared uint packed_matches[TEAMS * STAGE];

uint match_bits[(ROWS * PACK + 31u) / 32u]; // of this lane; PACK divides 32
uint staged = 0u, written;                  // of this team: matches in shared memory, and before those

uvec2 item_of(ELEMENT_T x) {
  uint words[1] = {0u};
#if DIRECT
  ELEMENT_T elements[1] = {x};
  encode_element(elements, words);
#endif
  return uvec2(is_match(x), words[0]);
}

uint value_of_item(uvec2 item) { return item.x; }

uvec2 route_of(uint slot) { return uvec2(packed_matches[TEAM * STAGE + slot], slot); }

// Returns the number in the team's run.
uint note_matches(uvec2 items[ROWS][PACK]) {
  uint own = 0u;
  UNROLLED(w, match_bits.length()) match_bits[w] = 0u;
  UNROLLED(i, ROWS * PACK) match_bits[i / 32u] |= items[i / PACK][i % PACK].x << i % 32u;
  UNROLLED(w, match_bits.length()) own += bitCount(match_bits[w]);
  return team_reduce(own);
}

void stage_row(uint first, uint row, uvec2 pack[PACK]) {
  uint bits = bitfieldExtract(match_bits[row * PACK / 32u], int(row * PACK % 32u), PACK);
  uint own = bitCount(bits);
  uint through_lane = staged + team_inclusive_sum(own);
  uint slot = TEAM * STAGE + through_lane - own;
  UNROLLED(k, PACK) {
    uint word = DIRECT != 0u ? pack[k].y : first + index_in_run(row, k);
    if ((bits & 1u << k) != 0u) packed_matches[slot++] = word;
  }
  staged = from_lane(through_lane, LANES - 1u);
}

void write_staged() {
  uint capacity = uint(target_buffer.length()), slots = min(staged, capacity - min(written, capacity));
  uvec2 target = gpc_offset(gpc_address(target_buffer), written, ELEMENT_SIZE);
  team_barrier();
#if DIRECT
  // Lanes start at a line of memory, so that only the two ends write part of one.
  uint slot = LANE - target.x / 4u % LANES;
  Parts4 line = Parts4(gpc_offset(uvec2(target.x & ~(4u * LANES - 1u), target.y), LANE, 4u));
  UNROLLED(i, STAGE / LANES + 1u) {
    if (slot + i * LANES < slots) line.at[i * LANES] = packed_matches[TEAM * STAGE + slot + i * LANES];
  }
#else
  move_elements(gpc_address(source_buffer), target, ELEMENT_SIZE, slots, LANE, LANES);
#endif
  team_barrier();
  written += staged;
  staged = 0u;
}

bool ends_stage(uint row) { return (row + 1u) % STAGED_ROWS == 0u || row + 1u == ROWS; }

void run_algorithm() {
  uint tile = CLAIMED_TILE, count = element_count();
  if (tile > 0u && tile * TILE >= count) return;
  uint first = tile * TILE + TEAM * RUN;
  uvec2 items[ROWS][PACK];
  load_run(first, count, items);
  written = total_before_run(tile, note_matches(items));
  FOR_ROWS(stage_row(first, row, items[row]); if (ends_stage(row)) write_staged())
  if (THREAD == THREADS - 1u && (tile + 1u) * TILE >= count) count_buffer[0] = written;
}
