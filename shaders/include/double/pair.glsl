// Part of double.glsl: a pair is a dvec2 that stands for x + y, where y holds what rounding x left out.

// a + b, exactly (Knuth's two-sum).
dvec2 gpc_exact_sum(double a, double b) {
  precise double sum = a + b;
  precise double b_kept = sum - a;
  precise double lost = (a - (sum - b_kept)) + (b - b_kept);
  return dvec2(sum, lost);
}

// a + b, exactly, where |a| >= |b| or a is zero.
dvec2 gpc_ordered_sum(double a, double b) {
  precise double sum = a + b;
  precise double lost = b - (sum - a);
  return dvec2(sum, lost);
}

// x as two numbers of 26 bits, whose products fit in a double (Veltkamp's split).
dvec2 gpc_halves(double x) {
  precise double spread = x * 134217729.0lf;
  precise double leading = spread - (spread - x);
  precise double rest = x - leading;
  return dvec2(leading, rest);
}

// a * b, exactly (Dekker's product).
dvec2 gpc_exact_product(double a, double b) {
  dvec2 p = gpc_halves(a), q = gpc_halves(b);
  precise double product = a * b;
  precise double lost = ((p.x * q.x - product) + p.x * q.y + p.y * q.x) + p.y * q.y;
  return dvec2(product, lost);
}

dvec2 gpc_pair_add(dvec2 a, double b) {
  dvec2 sum = gpc_exact_sum(a.x, b);
  precise double rest = sum.y + a.y;
  return gpc_ordered_sum(sum.x, rest);
}

dvec2 gpc_pair_add(dvec2 a, dvec2 b) {
  dvec2 sum = gpc_exact_sum(a.x, b.x);
  precise double rest = sum.y + (a.y + b.y);
  return gpc_ordered_sum(sum.x, rest);
}

dvec2 gpc_pair_multiply(dvec2 a, dvec2 b) {
  dvec2 product = gpc_exact_product(a.x, b.x);
  precise double rest = product.y + (a.x * b.y + a.y * b.x);
  return gpc_ordered_sum(product.x, rest);
}

// c.x + c.y * t + c.z * t^2 + c.w * t^3 + higher * t^4: four steps of Horner's rule.
double gpc_horner(double t, dvec4 c, double higher) {
  precise double sum = c.x + t * (c.y + t * (c.z + t * (c.w + t * higher)));
  return sum;
}
