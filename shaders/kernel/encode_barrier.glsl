// Its faults have two sites in a row.
void gpc_encode_barrier(uvec4 list, uint stride, uvec2 slot, uint site) {
  if (gpc_within(slot, list.z, site)) gpc_set_barrier(list, stride, slot.x, slot.x, site + 1u);
}
