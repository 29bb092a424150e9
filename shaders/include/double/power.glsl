// Part of double.glsl: dsqrt, dexp, dlog and dpow.

// ln 2 in two parts. The first has 42 bits, so its product with any exponent is exact.
#define GPC_LN2 dvec2(0.6931471805598903lf, 5.497923018708371e-14lf)
#define GPC_LOG2_E 1.4426950408889634lf
#define GPC_TWO_THIRDS dvec2(0.6666666666666666lf, 3.700743415417188e-17lf)

double gpc_minus_square(double m, double root) {
  dvec2 square = gpc_exact_product(root, root);
  precise double rest = (m - square.x) - square.y;
  return rest;
}

double dsqrt(double x) {
  if (gpc_is_zero(x)) return x;
  if (gpc_has_sign(x)) return GPC_DOUBLE_NAN;
  if (!gpc_is_finite(x)) return x;
  int exponent;
  double m = gpc_significand(x, exponent);
  m = gpc_with_exponent(m, exponent & 1);
  // Each of Newton's steps doubles the good bits: two for 1 / sqrt(m), then one for the root itself.
  precise double inverse = double(inversesqrt(float(m)));
  inverse *= 1.5lf - 0.5lf * m * inverse * inverse;
  inverse *= 1.5lf - 0.5lf * m * inverse * inverse;
  precise double root = m * inverse;
  root += gpc_minus_square(m, root) * 0.5lf * inverse;
  // Where the root lies almost midway between two doubles, the exact remainder tells which is nearer.
  const double ulp = 1.0lf / GPC_TWO_TO_52;
  double rest = gpc_minus_square(m, root);
  root += rest > root * ulp ? ulp : rest <= -root * ulp ? -ulp : 0.0lf;
  return gpc_with_exponent(root, gpc_exponent(root) + (exponent >> 1));
}

// e^x = 2^k * e^r with |r| <= ln(2) / 2, and e^r by Taylor's series up to r^13. x is not NaN.
double gpc_exp_of_pair(dvec2 x) {
  if (gpc_exponent(x.x) >= 10) return gpc_has_sign(x.x) ? 0.0lf : GPC_DOUBLE_INFINITY;
  precise double k = roundEven(x.x * GPC_LOG2_E);
  precise dvec2 parts = x - k * GPC_LN2;
  dvec2 r = gpc_exact_sum(parts.x, parts.y);
  double series = gpc_horner(r.x, 1.0lf / dvec4(3628800, 39916800, 479001600, 6227020800.0lf), 0.0lf);
  series = gpc_horner(r.x, 1.0lf / dvec4(720, 5040, 40320, 362880), series);
  series = gpc_horner(r.x, 1.0lf / dvec4(2, 6, 24, 120), series);
  dvec2 leading = gpc_ordered_sum(1.0lf, r.x);
  precise double sum = leading.x + (r.x * r.x * series + (leading.y + r.y * leading.x));
  return gpc_scale(sum, int(k));
}

double dexp(double x) { return gpc_is_nan(x) ? x : gpc_exp_of_pair(dvec2(x, 0.0lf)); }

// (m - 1) / (m + 1) as a pair, for m between sqrt(1/2) and sqrt(2).
dvec2 gpc_log_ratio(double m) {
  precise double above = m - 1.0lf;
  dvec2 below = gpc_ordered_sum(2.0lf, above);
  // The best straight line gives 6 bits of the reciprocal, and three of Newton's steps make them 48.
  precise double inverse = 0.9850615lf - 0.239016lf * below.x;
  inverse *= 2.0lf - below.x * inverse;
  inverse *= 2.0lf - below.x * inverse;
  inverse *= 2.0lf - below.x * inverse;
  precise double ratio = above * inverse;
  dvec2 back = gpc_exact_product(ratio, below.x);
  precise double correction = (((above - back.x) - back.y) - ratio * below.y) * inverse;
  return gpc_ordered_sum(ratio, correction);
}

// ln |x| to about 64 bits, since dpow magnifies its error up to 745 times. x is finite and not zero.
// With s = (m - 1) / (m + 1), ln m = 2s + 2s^3/3 + 2s^5/5 + ..., here up to s^27.
dvec2 gpc_log_as_pair(double x) {
  int exponent;
  double m = gpc_significand(x, exponent);
  int halvings = m > 1.4142135623730951lf ? 1 : 0;
  dvec2 s = gpc_log_ratio(gpc_with_exponent(m, -halvings));
  dvec2 square = gpc_pair_multiply(s, s);
  precise double series = gpc_horner(square.x, 2.0lf / dvec4(21, 23, 25, 27), 0.0lf);
  series = gpc_horner(square.x, 2.0lf / dvec4(13, 15, 17, 19), series);
  series = gpc_horner(square.x, 2.0lf / dvec4(5, 7, 9, 11), series) * square.x;
  dvec2 tail = gpc_pair_multiply(gpc_pair_multiply(square, s), gpc_pair_add(GPC_TWO_THIRDS, series));
  precise dvec2 first = 2.0lf * s;
  precise dvec2 octaves = double(exponent + halvings) * GPC_LN2;
  return gpc_pair_add(octaves, gpc_pair_add(first, tail));
}

double dlog(double x) {
  if (gpc_is_zero(x)) return gpc_negate_if(true, GPC_DOUBLE_INFINITY);
  if (gpc_has_sign(x)) return GPC_DOUBLE_NAN;
  return gpc_is_finite(x) ? gpc_log_as_pair(x).x : x;
}

// |x|^y, where neither is NaN and y is not zero.
double gpc_pow_magnitude(double x, double y) {
  if (gpc_is_zero(x)) return gpc_has_sign(y) ? GPC_DOUBLE_INFINITY : 0.0lf;
  if (gpc_is_infinite(x)) return gpc_has_sign(y) ? 0.0lf : GPC_DOUBLE_INFINITY;
  // From y = 2^64 on, every result is 0, 1 or infinity, and the clamp keeps the product finite.
  return gpc_exp_of_pair(gpc_pair_multiply(gpc_log_as_pair(x), dvec2(gpc_clamp_exponent(y, 64), 0.0lf)));
}

double dpow(double x, double y) {
  bool negative = gpc_has_sign(x);
  if (gpc_is_zero(y) || (gpc_is_unit(x) && !negative)) return 1.0lf;
  if (gpc_is_nan(x) || gpc_is_nan(y)) return GPC_DOUBLE_NAN;
  int lowest_bit = gpc_lowest_bit(y);
  if (negative && lowest_bit < 0 && gpc_is_finite(x) && !gpc_is_zero(x)) return GPC_DOUBLE_NAN;
  return gpc_negate_if(negative && lowest_bit == 0, gpc_pow_magnitude(x, y));
}
