// One dispatch: each workgroup reduces its share, and the last to finish reduces their results. The order of
// operations depends on the lengths alone, so floating-point results repeat to the bit.
VALUE_T item_of(ELEMENT_T x) { return map_element(x); }

VALUE_T group_reduce(VALUE_T rows) {
  share_team_total(finish_rows(rows));
  return total_of_teams(TEAMS);
}

// Memory is fastest when the teams take turns, which only a commutative operator allows.
VALUE_T reduce_share() {
#if COMMUTATIVE
  uvec2 share = uvec2(GROUP * TILE + TEAM * RUN, element_count());
  uint stride = GROUPS * TILE;
#else
  uvec2 share = share_of(element_count(), GROUP * TEAMS + TEAM, GROUPS * TEAMS, RUN);
  uint stride = RUN;
#endif
  VALUE_T total = IDENTITY;
  for (uint first = share.x; first < share.y; first += stride) {
    VALUE_T items[ROWS][PACK];
    load_run(first, share.y, items);
    FOR_ROWS(total = append_row(total, combine_pack(items[row])))
  }
  return group_reduce(total);
}

VALUE_T load_partial(uint group) {
  uint words[VALUE_WORDS];
  for (uint w = 0u; w < VALUE_WORDS; w++) {
    words[w] = load_shared_word(gpc_address(partial_buffer), group * VALUE_WORDS + w);
  }
  return value_of_words(words);
}

void store_partial(VALUE_T value) {
  uint words[VALUE_WORDS];
  words_of_value(value, words);
  for (uint w = 0u; w < VALUE_WORDS; w++) {
    store_shared_word(gpc_address(partial_buffer), GROUP * VALUE_WORDS + w, words[w]);
  }
}

VALUE_T reduce_partials() {
  uvec2 share = share_of(GROUPS, TEAM, TEAMS, LANES);
  VALUE_T total = IDENTITY;
  for (uint first = share.x; first < share.y; first += LANES) {
    VALUE_T part = IDENTITY;
    if (first + LANE < share.y) part = load_partial(first + LANE);
    total = append_row(total, part);
  }
  return group_reduce(total);
}

void run_algorithm() {
  VALUE_T total = reduce_share();
  if (THREAD == 0u) store_partial(total);
  if (!is_last_group()) return;
  total = reduce_partials();
  if (THREAD == 0u) target_buffer[0] = total;
}
