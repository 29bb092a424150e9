// Keys of a radix sort. A key is KEY_SIZE bytes at KEY_OFFSET in its element, held as raw bits in a uvec2.
// Each pass orders by one byte of it, and moves the elements between the user's buffers and spare ones.
#define DIGITS 256u
#define RUN (ROWS * LANES)
#define TILE (TEAMS * RUN)
#define KEY_WORDS ((KEY_SIZE + 3u) / 4u)
#define SIGN_BIT (1u << (8u * KEY_SIZE - 1u) % 32u)

// A thread looks after OWN_DIGITS consecutive digits, or none.
#define OWN_DIGITS ((DIGITS + THREADS - 1u) / THREADS)
#define FOR_OWN_DIGITS(k) UNROLLED(k, OWN_DIGITS) if (THREADS <= DIGITS || THREAD < DIGITS)

layout(buffer_reference, scalar, buffer_reference_align = 4) buffer ElementWords { uint at[]; };

shared uint team_sums[TEAMS];

uint own_digit(uint k) { return THREAD * OWN_DIGITS + k; }

// The last pass must end in the user's buffers, so a key of one byte starts from a copy.
bool reads_spare() { return (sort_pass + KEY_SIZE) % 2u == 1u; }

uvec2 element_address(bool spare) { return spare ? gpc_address(spare_buffer) : gpc_address(source_buffer); }

#if VALUE_SIZE > 0
uvec2 value_address(bool spare) {
  return spare ? gpc_address(spare_value_buffer) : gpc_address(value_buffer);
}
#endif

// The key of the element `ahead` places after the one at the address. Small constants become immediates.
uvec2 load_key(uvec2 address, uint ahead) {
#if KEY_SIZE < 4
  uvec2 key = gpc_offset(gpc_offset(address, ahead, ELEMENT_SIZE), KEY_OFFSET, 1u);
  uint word = ElementWords(uvec2(key.x & ~3u, key.y)).at[0];
  return uvec2(bitfieldExtract(word, int(key.x % 4u * 8u), int(8u * KEY_SIZE)), 0u);
#else
#if ELEMENT_SIZE > 1024
  address = gpc_offset(address, ahead, ELEMENT_SIZE);
  ahead = 0u;
#endif
  uint word = ahead * (ELEMENT_SIZE / 4u) + KEY_OFFSET / 4u;
  return uvec2(ElementWords(address).at[word], KEY_SIZE == 8u ? ElementWords(address).at[word + 1u] : 0u);
#endif
}

uvec2 sign_of_key() { return KEY_SIZE == 8u ? uvec2(0u, SIGN_BIT) : uvec2(SIGN_BIT, 0u); }

// Bits whose unsigned order, once order_mask has flipped them, is the order wanted. -0 equals 0, and NaN is
// last in either direction.
uvec2 ordered_key(uvec2 key) {
#if KEY_IS_FLOAT
  const uint INFINITY_BITS = KEY_SIZE == 8u ? 0x7FF00000u : KEY_SIZE == 4u ? 0x7F800000u : 0x7C00u;
  uint top = key[KEY_WORDS - 1u];
  uint magnitude = top & ~SIGN_BIT | uint(KEY_SIZE == 8u && key.x != 0u);
  bool negative = top >= SIGN_BIT && magnitude != 0u;
  return magnitude > INFINITY_BITS ? uvec2(~order_mask) : negative ? ~key : key | sign_of_key();
#else
  return key ^ (KEY_IS_SIGNED != 0u ? sign_of_key() : uvec2(0u));
#endif
}

// A key whose every digit is the highest.
uvec2 last_key() { return KEY_IS_FLOAT != 0u ? uvec2(~0u) : ordered_key(uvec2(~order_mask)); }

uint digit_of(uvec2 key, uint pass) {
  uvec2 ordered = ordered_key(key);
  uint word = KEY_SIZE == 8u && pass >= 4u ? ordered.y : ordered.x;
  return (word >> pass % 4u * 8u ^ order_mask) % DIGITS;
}

// A lane's key in each row of the team's run, padded with last_key.
void load_keys(uvec2 elements, uint first, uint end, out uvec2 keys[ROWS]) {
  uvec2 address = gpc_offset(elements, first + LANE, ELEMENT_SIZE);
  if (first + RUN <= end) {
    UNROLLED(row, ROWS) keys[row] = load_key(address, row * LANES);
  } else {
    UNROLLED(row, ROWS) {
      keys[row] = last_key();
      if (first + LANE + row * LANES < end) keys[row] = load_key(address, row * LANES);
    }
  }
}

// Sums the counts of all lower digits. The whole workgroup calls it, with a barrier between two calls.
void sum_lower_digits(uint counts[OWN_DIGITS], out uint starts[OWN_DIGITS]) {
  uint own = 0u;
  FOR_OWN_DIGITS(k) own += counts[k];
  uint through_lane = team_inclusive_sum(own);
  if (LANE == LANES - 1u) team_sums[TEAM] = through_lane;
  barrier();
  uint start = through_lane - own;
  UNROLLED(team, min(TEAMS, DIGITS / LANES) - 1u) start += team < TEAM ? team_sums[team] : 0u;
  FOR_OWN_DIGITS(k) {
    starts[k] = start;
    start += counts[k];
  }
}
