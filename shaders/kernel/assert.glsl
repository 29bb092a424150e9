void gpc_assert(bool holds, uint site) {
  if (!holds) gpc_fault(site, gpc_id, 0u, 0u);
}
