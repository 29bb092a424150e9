// gpu.range. PRECISION is the number of significant bits that the element type holds.

// Devices differ in how they round an integer that a float cannot hold, so it is rounded here, to nearest
// with ties to even, and the conversion is exact.
uint representable(uint index) {
  int dropped = findMSB(index) + 1 - PRECISION;
  if (dropped <= 0) return index;
  uint almost_half = (1u << (dropped - 1)) - 1u;
  return (index + almost_half + (index >> dropped & 1u)) >> dropped << dropped;
}
