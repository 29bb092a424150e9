// Sets a barrier for the host, which cannot know how many kernels have set.
void main() {
  if (gl_LocalInvocationIndex != 0u) return;
  uint capacity = gpc_push.words[0], stride = gpc_push.words[1], slot = gpc_push.words[2];
  gpc_set_barrier(uvec4(gpc_push.arguments, capacity, 0u), stride, slot, slot + 1u, 1u);
  gpc_report_fault();
}
