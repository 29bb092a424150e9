// A scan in one pass over the data. A tile waits in registers while it looks back.
VALUE_T item_of(ELEMENT_T x) { return x; }
VALUE_T value_of_item(VALUE_T item) { return item; }

// Scans a row that follows `total`, and adds it to that.
void scan_row(inout VALUE_T pack[PACK], inout VALUE_T total) {
  VALUE_T through_lane = combine_values(total, team_inclusive_scan(combine_pack(pack)));
  VALUE_T before = value_from_lower_lane(through_lane, 1u);
  if (LANE == 0u) before = total;
  total = value_from_lane(through_lane, LANES - 1u);
  UNROLLED(k, PACK) {
    VALUE_T through = combine_values(before, pack[k]);
    pack[k] = INCLUSIVE != 0 ? through : before;
    before = through;
  }
}

#if PACK_CHUNKS > 0
void store_wide_run(uint first, VALUE_T items[ROWS][PACK]) {
  PackChunks target = lane_chunks(gpc_address(target_buffer), first);
  UNROLLED(row, ROWS) {
    uint words[4u * PACK_CHUNKS];
    encode_pack(items[row], words);
    UNROLLED(c, PACK_CHUNKS) {
      uvec4 chunk = uvec4(words[4u * c], words[4u * c + 1u], words[4u * c + 2u], words[4u * c + 3u]);
      target.at[row * LANES * PACK_CHUNKS + c] = chunk;
    }
  }
}
#endif

void store_run(uint first, uint end, VALUE_T items[ROWS][PACK]) {
#if PACK_CHUNKS > 0
  if (is_wide_run(gpc_address(target_buffer), first, end)) {
    store_wide_run(first, items);
    return;
  }
#endif
  UNROLLED(row, ROWS) UNROLLED(k, PACK) {
    uint index = first + index_in_run(row, k);
    if (index < end) target_buffer[index] = items[row][k];
  }
}

void run_algorithm() {
  uint tile = CLAIMED_TILE, count = element_count();
  if (tile * TILE >= count) return;
  uint first = tile * TILE + TEAM * RUN;
  VALUE_T items[ROWS][PACK];
  load_run(first, count, items);
  VALUE_T total = IDENTITY;
  FOR_ROWS(scan_row(items[row], total))
  VALUE_T prefix = total_before_run(tile, total);
  UNROLLED(row, ROWS) UNROLLED(k, PACK) items[row][k] = combine_values(prefix, items[row][k]);
  store_run(first, count, items);
}
