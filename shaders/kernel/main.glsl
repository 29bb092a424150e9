void main() {
  if (!gpc_locate_group()) return;
#ifdef GPC_CLEARS_SHARED
  gpc_clear_shared();
#endif
  gpc_load_arguments();
  gpc_run_group();
#ifdef GPC_LOOP_SITE
  gpc_check_loops(GPC_LOOP_SITE);
#endif
  gpc_report_fault();
}
