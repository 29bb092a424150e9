// Part of double.glsl: dsin and dcos. An angle is reduced to whole quarter turns and a pair within pi/4 of 0.

#define GPC_HALF_PI dvec2(1.5707963267948966lf, 6.123233995736766e-17lf)
#define GPC_TWO_OVER_PI 0.6366197723675814lf
// pi/2 in four parts. The first three have 33 bits, so their products with a count below 2^20 are exact.
#define GPC_HALF_PI_PARTS \
  dvec4(1.5707963267341256lf, 6.077100506303966e-11lf, 2.0222662487111665e-21lf, 8.4784276603689e-32lf)

// 2/pi in binary, from 64 places before the point, in rows of 128 bits. Lavapipe takes minutes to compile
// lookups in an array.
uvec4 gpc_two_over_pi_row(uint row) {
  uvec4 words = uvec4(0x00000000u, 0x00000000u, 0xA2F9836Eu, 0x4E441529u);
  words = mix(words, uvec4(0xFC2757D1u, 0xF534DDC0u, 0xDB629599u, 0x3C439041u), bvec4(row == 1u));
  words = mix(words, uvec4(0xFE5163ABu, 0xDEBBC561u, 0xB7246E3Au, 0x424DD2E0u), bvec4(row == 2u));
  words = mix(words, uvec4(0x06492EEAu, 0x09D1921Cu, 0xFE1DEB1Cu, 0xB129A73Eu), bvec4(row == 3u));
  words = mix(words, uvec4(0xE88235F5u, 0x2EBB4484u, 0xE99C7026u, 0xB45F7E41u), bvec4(row == 4u));
  words = mix(words, uvec4(0x3991D639u, 0x835339F4u, 0x9C845F8Bu, 0xBDF9283Bu), bvec4(row == 5u));
  words = mix(words, uvec4(0x1FF897FFu, 0xDE05980Fu, 0xEF2F118Bu, 0x5A0A6D1Fu), bvec4(row == 6u));
  words = mix(words, uvec4(0x6D367ECFu, 0x27CB09B7u, 0x4F463F66u, 0x9E5FEA2Du), bvec4(row == 7u));
  words = mix(words, uvec4(0x7527BAC7u, 0xEBE5F17Bu, 0x3D0739F7u, 0x8A5292EAu), bvec4(row == 8u));
  words = mix(words, uvec4(0x6BFB5FB1u, 0x1F8D5D08u, 0x56033046u, 0u), bvec4(row == 9u));
  return words;
}

// The 128 bits that start `bits` into two rows.
uvec4 gpc_bits_from(uvec4 row, uvec4 next, uint bits) {
  uvec4 last = mix(next.xyxy, next.zwzw, bvec4((bits & 64u) != 0u));
  uvec4 words = mix(row, uvec4(row.zw, next.xy), bvec4((bits & 64u) != 0u));
  bool by_word = (bits & 32u) != 0u;
  words = mix(words, uvec4(words.yzw, last.x), bvec4(by_word));
  uvec4 following = uvec4(words.yzw, by_word ? last.y : last.x);
  return words << (bits & 31u) | following >> 1 >> (31u - (bits & 31u));
}

// Cody and Waite's reduction, for 0 <= x < 2^20.
dvec2 gpc_reduce_small_angle(double x, out uint quarters) {
  precise double count = roundEven(x * GPC_TWO_OVER_PI);
  precise dvec4 parts = -count * GPC_HALF_PI_PARTS;
  precise double leading = x + parts.x;
  quarters = uint(count);
  return gpc_pair_add(gpc_pair_add(gpc_exact_sum(leading, parts.y), parts.z), parts.w);
}

// One step of a long multiplication of `factor`, from the low end: gives the next word of the product.
uint gpc_next_product_word(uvec2 factor, uint digit, inout uvec2 carry) {
  uvec2 high, low, overflow;
  umulExtended(factor, uvec2(digit), high, low);
  low = uaddCarry(low, carry, overflow);
  high += overflow;
  carry.x = uaddCarry(low.y, high.x, overflow.x);
  carry.y = high.y + overflow.x;
  return low.x;
}

// Payne and Hanek's reduction, for x >= 2^20. Only 192 bits of 2/pi matter: earlier ones add whole turns to
// x * 2/pi, and later ones too little. The product has its point two bits from the top.
dvec2 gpc_reduce_large_angle(double x, out uint quarters) {
  uvec2 significand = (unpackDouble2x32(x) & uvec2(~0u, 0xFFFFFu)) | uvec2(0u, 0x100000u);
  uint first = uint(max(gpc_exponent(x), 20) + 10);
  uvec4 middle = gpc_two_over_pi_row(first / 128u + 1u);
  uvec4 early = gpc_bits_from(gpc_two_over_pi_row(first / 128u), middle, first);
  uvec4 late = gpc_bits_from(middle, gpc_two_over_pi_row(first / 128u + 2u), first);
  uvec2 carry = uvec2(0u);
  gpc_next_product_word(significand, late.y, carry);
  uvec4 words;
  words.w = gpc_next_product_word(significand, late.x, carry);
  words.z = gpc_next_product_word(significand, early.w, carry);
  words.y = gpc_next_product_word(significand, early.z, carry);
  words.x = gpc_next_product_word(significand, early.y, carry);
  uint top = gpc_next_product_word(significand, early.x, carry);
  quarters = (top + (1u << 29)) >> 30;

  const double down = 1.0lf / 4294967296.0lf;
  precise double leading = double(int(top << 2)) * down;
  const dvec4 weights = 4.0lf * down * down * dvec4(1, down, down * down, down * down * down);
  precise dvec4 parts = dvec4(words) * weights;
  dvec2 fraction = gpc_pair_add(gpc_exact_sum(leading, parts.x), parts.y);
  return gpc_pair_multiply(gpc_pair_add(gpc_pair_add(fraction, parts.z), parts.w), GPC_HALF_PI);
}

// Taylor's series up to r^17.
double gpc_sin_near_zero(dvec2 r) {
  precise double square = r.x * r.x;
  const dvec4 late_terms = dvec4(-39916800, 6227020800.0lf, -1307674368000.0lf, 355687428096000.0lf);
  double series = gpc_horner(square, 1.0lf / late_terms, 0.0lf);
  series = gpc_horner(square, 1.0lf / dvec4(-6, 120, -5040, 362880), series);
  precise double sum = r.x + (r.x * square * series + r.y * (1.0lf - 0.5lf * square));
  return sum;
}

// Taylor's series up to r^18.
double gpc_cos_near_zero(dvec2 r) {
  precise double square = r.x * r.x;
  const dvec4 late_terms = dvec4(479001600, -87178291200.0lf, 20922789888000.0lf, -6402373705728000.0lf);
  double series = gpc_horner(square, 1.0lf / late_terms, 0.0lf);
  series = gpc_horner(square, 1.0lf / dvec4(24, -720, 40320, -3628800), series);
  precise double second = -0.5lf * square;
  dvec2 leading = gpc_ordered_sum(1.0lf, second);
  precise double sum = leading.x + (square * square * series + (leading.y - r.x * r.y));
  return sum;
}

// sin(|x| + extra_quarters * pi/2).
double gpc_sin_of_magnitude(double x, uint extra_quarters) {
  if (!gpc_is_finite(x)) return GPC_DOUBLE_NAN;
  uint quarters;
  bool small = gpc_exponent(x) < 20;
  dvec2 r = small ? gpc_reduce_small_angle(abs(x), quarters) : gpc_reduce_large_angle(x, quarters);
  quarters += extra_quarters;
  double value = (quarters & 1u) != 0u ? gpc_cos_near_zero(r) : gpc_sin_near_zero(r);
  return gpc_negate_if((quarters & 2u) != 0u, value);
}

double dsin(double x) {
  // Below 2^-27 the sine rounds to x, which also keeps subnormals and the sign of zero.
  return gpc_exponent(x) < -27 ? x : gpc_negate_if(gpc_has_sign(x), gpc_sin_of_magnitude(x, 0u));
}

double dcos(double x) { return gpc_sin_of_magnitude(x, 1u); }
