// A pass of the portable sort. status_buffer holds the scanned counts of each digit in each segment, so no
// workgroup waits for another.
uint next_indices[OWN_DIGITS];

void announce_count(uint tile, uint k, uint count) {}

uint first_index(uint tile, uint k, uint count) {
  next_indices[k] += count;
  return next_indices[k] - count;
}

void run_algorithm() {
  FOR_OWN_DIGITS(k) next_indices[k] = status_buffer[own_digit(k) * GROUPS + GROUP];
  uint count = element_count(), end = min((GROUP + 1u) * SEGMENT, count);
  for (uint tile = GROUP * (SEGMENT / TILE); tile * TILE < end; tile++) {
    sort_tile(tile, count);
    barrier();
  }
}
