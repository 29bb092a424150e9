// A template: empties the shared variables that hold buffers.
#define GPC_CLEARS_SHARED
#define GPC_CLEAR(TYPE, ITEM, COUNT) \
  for (uint gpc_k = gl_LocalInvocationIndex; gpc_k < COUNT; gpc_k += gpc_volume(gl_WorkGroupSize)) { \
    TYPE gpc_nothing = {}; \
    ITEM = gpc_nothing; \
  }

void gpc_clear_shared() {
  $statements
  barrier();
}
