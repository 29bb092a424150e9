// Part of double.glsl: classifies, splits and builds doubles through their bits, which no driver flushes or
// optimizes on the assumption that numbers are finite.

#define GPC_DOUBLE_SIGN 0x80000000u
#define GPC_DOUBLE_INFINITY packDouble2x32(uvec2(0u, 0x7FF00000u))
#define GPC_DOUBLE_NAN packDouble2x32(uvec2(0u, 0x7FF80000u))
#define GPC_TWO_TO_52 4503599627370496.0lf

// The low and high words of |x|.
uvec2 gpc_magnitude_bits(double x) { return unpackDouble2x32(x) & uvec2(~0u, ~GPC_DOUBLE_SIGN); }

// -1023 for zeros and subnormals, 1024 for infinities and NaN.
int gpc_exponent(double x) { return int(gpc_magnitude_bits(x).y >> 20) - 1023; }

bool gpc_has_sign(double x) { return unpackDouble2x32(x).y >= GPC_DOUBLE_SIGN; }
bool gpc_is_zero(double x) { return gpc_magnitude_bits(x) == uvec2(0u); }
bool gpc_is_unit(double x) { return gpc_magnitude_bits(x) == uvec2(0u, 0x3FF00000u); }
bool gpc_is_infinite(double x) { return gpc_magnitude_bits(x) == uvec2(0u, 0x7FF00000u); }
bool gpc_is_finite(double x) { return gpc_exponent(x) < 1024; }
bool gpc_is_nan(double x) { return !gpc_is_finite(x) && !gpc_is_infinite(x); }

double gpc_negate_if(bool negate, double x) {
  return packDouble2x32(unpackDouble2x32(x) ^ uvec2(0u, negate ? GPC_DOUBLE_SIGN : 0u));
}

// x, or 2^limit with the sign of x where |x| is larger.
double gpc_clamp_exponent(double x, int limit) {
  double bound = packDouble2x32(uvec2(0u, uint(limit + 1023) << 20));
  return gpc_exponent(x) < limit ? x : gpc_negate_if(gpc_has_sign(x), bound);
}

// The 52 stored bits of x under another exponent.
double gpc_with_exponent(double x, int exponent) {
  uvec2 bits = unpackDouble2x32(x);
  return packDouble2x32(uvec2(bits.x, (bits.y & 0xFFFFFu) | uint(exponent + 1023) << 20));
}

// The m in [1, 2) for which |x| = m * 2^exponent; x is finite and not zero.
double gpc_significand(double x, out int exponent) {
  bool subnormal = gpc_exponent(x) == -1023;
  precise double in_least_units = gpc_with_exponent(x, 52) - GPC_TWO_TO_52;
  double normal = subnormal ? in_least_units : x;
  exponent = gpc_exponent(normal) - (subnormal ? 1074 : 0);
  return gpc_with_exponent(normal, 0);
}

// x * 2^shift for a positive normal x, with overflow and gradual underflow.
double gpc_scale(double x, int shift) {
  int exponent = gpc_exponent(x) + shift;
  if (exponent > 1023) return GPC_DOUBLE_INFINITY;
  if (exponent >= -1022) return gpc_with_exponent(x, exponent);
  // Adding 2^52 rounds to a whole number of least subnormals, and leaves that number in the low bits.
  precise double rounded = gpc_with_exponent(x, max(exponent + 1074, -2)) + GPC_TWO_TO_52;
  return packDouble2x32(unpackDouble2x32(rounded) - unpackDouble2x32(GPC_TWO_TO_52));
}

// The power of two that the lowest set bit of x stands for: negative for a fraction, 0 for an odd integer,
// positive for an even one or an infinity. x is not zero.
int gpc_lowest_bit(double x) {
  uvec2 bits = unpackDouble2x32(x);
  int position = bits.x != 0u ? findLSB(bits.x) : 32 + findLSB(bits.y | 0x100000u);
  return gpc_exponent(x) - 52 + position;
}
