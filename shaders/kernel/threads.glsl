// A template: each thread runs the body once.
void gpc_run_group() {
  gpc_in_grid = gpc_locate_thread();
  if ($admitted && (gpc_in_grid || $whole_groups)) gpc_run_element();
}
