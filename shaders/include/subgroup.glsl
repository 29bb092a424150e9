// Lane operations and workgroup sums that give the same results with or without the device's subgroup
// features. Every value travels as 32-bit words, so no type needs extended subgroup operations.
#ifndef GPC_SUBGROUP_GLSL
#define GPC_SUBGROUP_GLSL

#define GPC_LANES uint(GPUCOMPUTE_SUBGROUP_SIZE)
#define GPC_THREADS uint(GPUCOMPUTE_WORKGROUP_THREADS)

#include <gpucompute/subgroup/lanes.glsl>
#include <gpucompute/subgroup/sums.glsl>

#define GPC_SWIZZLE(T) \
  T lane_swizzle(T v, uvec4 pattern) { return lane_permute(v, gpc_swizzled_lane(pattern)); }

// The operations on a vector, from those on its parts `head` and `tail`.
#define GPC_VECTOR_LANES(T, head, tail) \
  T lane_permute(T v, uint lane) { return T(lane_permute(v.head, lane), lane_permute(v.tail, lane)); } \
  GPC_SWIZZLE(T)
#define GPC_VECTOR_SUMS(T, head, tail) \
  T workgroup_sum(T v) { return T(workgroup_sum(v.head), workgroup_sum(v.tail)); } \
  T workgroup_exclusive_sum(T v) { \
    return T(workgroup_exclusive_sum(v.head), workgroup_exclusive_sum(v.tail)); \
  }
#define GPC_FOR_VECTORS(DEFINE, vec) DEFINE(vec##2, x, y) DEFINE(vec##3, xy, z) DEFINE(vec##4, xy, zw)

// Everything for the scalar T and its vectors, given how T turns into a uint or a uvec2 and back.
#define GPC_LANES_FOR(T, vec, to_words, from_words) \
  T lane_permute(T v, uint lane) { return from_words(gpc_read_lane(to_words(v), lane)); } \
  GPC_SWIZZLE(T) \
  GPC_FOR_VECTORS(GPC_VECTOR_LANES, vec)
#define GPC_LANES_AND_SUMS_FOR(T, vec, to_words, from_words) \
  GPC_LANES_FOR(T, vec, to_words, from_words) \
  GPC_SCALAR_SUMS(T, to_words, from_words) \
  GPC_FOR_VECTORS(GPC_VECTOR_SUMS, vec)

GPC_LANES_FOR(bool, bvec, uint, bool)
GPC_LANES_AND_SUMS_FOR(uint, uvec, uint, uint)
GPC_LANES_AND_SUMS_FOR(int, ivec, uint, int)
GPC_LANES_AND_SUMS_FOR(float, vec, floatBitsToUint, uintBitsToFloat)
GPC_LANES_AND_SUMS_FOR(double, dvec, unpackDouble2x32, packDouble2x32)

#ifdef GPUCOMPUTE_INT64
uvec2 gpc_int64_words(int64_t v) { return unpackUint2x32(uint64_t(v)); }
int64_t gpc_words_int64(uvec2 words) { return int64_t(packUint2x32(words)); }
GPC_LANES_AND_SUMS_FOR(uint64_t, u64vec, unpackUint2x32, packUint2x32)
GPC_LANES_AND_SUMS_FOR(int64_t, i64vec, gpc_int64_words, gpc_words_int64)
#endif

#endif
