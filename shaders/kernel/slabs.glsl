// A template: a workgroup of an elementwise kernel over large elements. All its threads move a few elements
// through shared memory in aligned 16-byte chunks, and one thread for each runs the body there.
shared bool gpc_has_strayed[$items];

#define GPC_EACH_SLAB_CHUNK(WHOLE, SIZE) \
  uvec2 gpc_start = gpc_offset(WHOLE.xy, gpc_first, SIZE); \
  uint gpc_skew = gpc_start.x & 15u; \
  gpc_start.x -= gpc_skew; \
  gpc_Chunks gpc_chunks = gpc_Chunks(gpc_start); \
  uint gpc_end = gpc_divide_up(gpc_skew + gpc_count * SIZE, 16u); \
  for (uint gpc_chunk = gl_LocalInvocationID.x; gpc_chunk < gpc_end; gpc_chunk += gl_WorkGroupSize.x)

// A word before the first element wraps to an item past the last.
#define GPC_SLAB_BYTE (16u * gpc_chunk + 4u * gpc_k - gpc_skew)
#define GPC_EACH_SLAB_WORD(SIZE) \
  [[unroll]] for (uint gpc_k = 0u, gpc_item = GPC_SLAB_BYTE / SIZE, gpc_at = GPC_SLAB_BYTE % SIZE; gpc_k < 4u; \
                  gpc_k++, gpc_item = GPC_SLAB_BYTE / SIZE, gpc_at = GPC_SLAB_BYTE % SIZE)

$movers

void gpc_run_group() {
  if (!$admitted) return;
  uint gpc_first = gpc_group.x * $items, gpc_count = min($items, gpc_volume(gpc_grid) - gpc_first);
  $loads
  barrier();
  if (gl_LocalInvocationID.x < gpc_count) {
    gpc_become(gpc_first + gl_LocalInvocationID.x);
    gpc_run_element();
    gpc_has_strayed[gl_LocalInvocationID.x] = gpc_strayed;
  }
  barrier();
  $stores
}
