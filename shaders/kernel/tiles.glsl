// A template: a workgroup of an elementwise kernel covers a tile, and each thread a pack of it. Tiles start
// where the leading argument is aligned. Those at the ends go an element at a time.
void gpc_run_group() {
  if (!$admitted) return;
  uint gpc_lead = 0u;
  [[unroll]] for (uint gpc_k = 1u; gpc_k < $period; gpc_k++) {
    if ((($leader.x - gpc_k * $leader_size) & 15u) == 0u) gpc_lead = gpc_k;
  }
  uint gpc_first = gpc_group.x * $tile - gpc_lead, gpc_count = gpc_volume(gpc_grid);
  if (gpc_first < gpc_count && gpc_count - gpc_first >= $tile && $is_aligned) {
    $whole_tile
  } else {
    [[dont_unroll]] for (uint gpc_k = gl_LocalInvocationID.x; gpc_k < $tile; gpc_k += gl_WorkGroupSize.x) {
      if (gpc_first + gpc_k >= gpc_count) continue;
      gpc_become(gpc_first + gpc_k);
      gpc_run_element();
    }
  }
}
