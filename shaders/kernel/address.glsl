// An address is a uvec2, which needs no 64-bit integers. A buffer is a uvec4: address, length and handle.
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer gpc_Words { uint at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer gpc_Pairs { uvec2 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 16) buffer gpc_Chunks { uvec4 at[]; };

uvec2 gpc_offset(uvec2 address, uint index, uint stride) {
#ifdef GPUCOMPUTE_INT64
  return unpackUint2x32(packUint2x32(address) + uint64_t(index) * uint64_t(stride));
#else
  uint high, low, carry;
  umulExtended(index, stride, high, low);
  low = uaddCarry(address.x, low, carry);
  return uvec2(low, address.y + high + carry);
#endif
}

uvec2 gpc_advance(uvec2 address, uint bytes) { return gpc_offset(address, bytes, 1u); }

// The 16 bytes that start `skew` bytes into two neighbouring chunks.
uvec4 gpc_funnel(uvec4 low, uvec4 high, uint skew) {
  bool by_two = (skew & 8u) != 0u, by_one = (skew & 4u) != 0u;
  uvec4 first = by_two ? uvec4(low.zw, high.xy) : low;
  uvec2 rest = by_two ? high.zw : high.xy;
  uvec4 words = by_one ? uvec4(first.yzw, rest.x) : first;
  uvec4 next = uvec4(words.yzw, by_one ? rest.y : rest.x);
  uint bits = 8u * (skew & 3u);
  return bits == 0u ? words : words >> bits | next << (32u - bits);
}

// For an address that is not a multiple of 16. Allocations start and end on one, so both loads are safe.
uvec4 gpc_load_skewed(uvec2 address) {
  gpc_Chunks chunks = gpc_Chunks(uvec2(address.x & ~15u, address.y));
  return gpc_funnel(chunks.at[0], chunks.at[1], address.x & 15u);
}
