// dsqrt, dexp, dlog, dpow, dsin and dcos for double and its vectors, over the whole range of double.
//
// Vulkan promises only single precision for double division and sqrt(), lets fma() round twice, and lets a
// device flush subnormals. So these functions add and multiply under `precise`, and treat subnormals and
// special values as bits. They avoid loops, which lavapipe counts against a limit.
#ifndef GPC_DOUBLE_GLSL
#define GPC_DOUBLE_GLSL

#include <gpucompute/double/bits.glsl>
#include <gpucompute/double/pair.glsl>
#include <gpucompute/double/power.glsl>
#include <gpucompute/double/trig.glsl>

#define GPC_FOR_DVECS(f) \
  dvec2 f(dvec2 v) { return dvec2(f(v.x), f(v.y)); } \
  dvec3 f(dvec3 v) { return dvec3(f(v.xy), f(v.z)); } \
  dvec4 f(dvec4 v) { return dvec4(f(v.xy), f(v.zw)); }

GPC_FOR_DVECS(dsqrt)
GPC_FOR_DVECS(dexp)
GPC_FOR_DVECS(dlog)
GPC_FOR_DVECS(dsin)
GPC_FOR_DVECS(dcos)

dvec2 dpow(dvec2 x, dvec2 y) { return dvec2(dpow(x.x, y.x), dpow(x.y, y.y)); }
dvec3 dpow(dvec3 x, dvec3 y) { return dvec3(dpow(x.xy, y.xy), dpow(x.z, y.z)); }
dvec4 dpow(dvec4 x, dvec4 y) { return dvec4(dpow(x.xy, y.xy), dpow(x.zw, y.zw)); }

#endif
