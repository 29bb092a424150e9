// Counter-based random numbers: each is a function of a seed and a position, so threads need no state and
// every device gives the same values.
#ifndef GPC_RANDOM_GLSL
#define GPC_RANDOM_GLSL

void gpc_philox_round(inout uvec4 words, inout uvec2 key) {
  uvec2 high, low;
  umulExtended(uvec2(0xD2511F53u, 0xCD9E8D57u), words.xz, high, low);
  words = uvec4(high.y ^ words.y ^ key.x, low.y, high.x ^ words.w ^ key.y, low.x);
  key += uvec2(0x9E3779B9u, 0xBB67AE85u);
}

// Written out, because lavapipe counts loop iterations against a limit.
void gpc_philox_five_rounds(inout uvec4 words, inout uvec2 key) {
  gpc_philox_round(words, key);
  gpc_philox_round(words, key);
  gpc_philox_round(words, key);
  gpc_philox_round(words, key);
  gpc_philox_round(words, key);
}

// Philox4x32-10, by Salmon, Moraes, Dror and Shaw.
uvec4 philox4x32(uvec4 counter, uvec2 key) {
  gpc_philox_five_rounds(counter, key);
  gpc_philox_five_rounds(counter, key);
  return counter;
}

// The top 24 bits as a float in [0, 1). Every step is exact, so no device rounds it differently.
float unit_float(uint bits) { return float(bits >> 8) * (1.0 / 16777216.0); }
vec4 unit_float(uvec4 bits) {
  return vec4(unit_float(bits.x), unit_float(bits.y), unit_float(bits.z), unit_float(bits.w));
}

// An integer below `bound`. The chances of any two differ by at most 2^-32.
uint uniform_below(uint bits, uint bound) {
  uint high, low;
  umulExtended(bits, bound, high, low);
  return high;
}

// `index` is usually the thread's id, and `draw` counts the calls that the thread makes.
uvec4 random_uvec4(uint seed, uint index, uint draw) {
  return philox4x32(uvec4(index, draw, 0u, 0u), uvec2(seed, 0u));
}

vec4 random_vec4(uint seed, uint index, uint draw) { return unit_float(random_uvec4(seed, index, draw)); }

// The top 53 of 64 bits, low word first, as a double in [0, 1).
double unit_double(uvec2 bits) {
  return (double(bits.y) * 2097152.0lf + double(bits.x >> 11)) * (1.0lf / 9007199254740992.0lf);
}

dvec2 random_dvec2(uint seed, uint index, uint draw) {
  uvec4 bits = random_uvec4(seed, index, draw);
  return dvec2(unit_double(bits.xy), unit_double(bits.zw));
}

#endif
