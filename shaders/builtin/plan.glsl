// Plans a command list: a launch record for each kernel in each stage, and an entry for each command.
// All follows from prefix sums over the slots, of (groups, commands) for each kernel and of the barriers.
// src/core/plan.c is the other half.
#define PASS gpc_push.words[0]
#define KERNELS gpc_push.words[1]
#define BLOCKS gpc_push.words[2]
#define CAPACITY gpc_push.words[3]
#define STRIDE gpc_push.words[4]
#define STAGES gpc_push.words[5]
#define TABLE(word) gpc_offset(gpc_push.record, gpc_push.words[word], 4u)
#define TOTALS gpc_Pairs(TABLE(6)).at     // by column: each kernel, then the barriers
#define BLOCK_SUMS gpc_Pairs(TABLE(7)).at // by column and block
#define BOUNDS gpc_Pairs(TABLE(8)).at     // by stage and kernel: the sums before the stage
#define RECORDS gpc_Chunks(TABLE(9)).at
#define ENTRIES gpc_Pairs(TABLE(10)).at

#define THREAD gl_LocalInvocationIndex
#define GROUP gl_WorkGroupID.x
#define EACH_SLOT(k) [[unroll]] for (uint k = 0u; k < SLOTS_PER_THREAD; k++)

const uint SUM_BLOCKS = 0u, SCAN_BLOCKS = 1u, PLACE_COMMANDS = 2u;
const uint SLOTS_PER_THREAD = 8u;
const uint TOO_MANY_GROUPS = 1u << 31;

shared uvec2 partial_sums[THREADS];

uint first_slot;
uint kernel_of[SLOTS_PER_THREAD], groups_of[SLOTS_PER_THREAD], flag_of[SLOTS_PER_THREAD];

uvec2 add(uvec2 a, uvec2 b) { return uvec2(a.x + min(b.x, TOO_MANY_GROUPS - a.x), a.y + b.y); }

uvec2 sum_before_thread(uvec2 own, out uvec2 total) {
  barrier();
  partial_sums[THREAD] = own;
  [[unroll]] for (uint reach = 1u; reach < THREADS; reach *= 2u) {
    barrier();
    if (THREAD >= reach) own = add(partial_sums[THREAD - reach], own);
    barrier();
    partial_sums[THREAD] = own;
  }
  barrier();
  total = partial_sums[THREADS - 1u];
  return THREAD == 0u ? uvec2(0u) : partial_sums[THREAD - 1u];
}

void load_slots() {
  first_slot = (GROUP * THREADS + THREAD) * SLOTS_PER_THREAD;
  gpc_Words flags = gpc_Words(gpc_offset(gpc_push.arguments, CAPACITY, STRIDE));
  uvec4 headers[SLOTS_PER_THREAD];
  EACH_SLOT(k) {
    uint slot = min(first_slot + k, CAPACITY - 1u);
    headers[k] = gpc_Chunks(gpc_offset(gpc_push.arguments, slot, STRIDE)).at[0];
    flag_of[k] = flags.at[slot];
  }
  EACH_SLOT(k) {
    bool exists = first_slot + k < CAPACITY;
    kernel_of[k] = headers[k].x - 1u;
    groups_of[k] = 0u;
    if (!exists) flag_of[k] = 0u;
    if (exists && kernel_of[k] < KERNELS) {
      groups_of[k] = count_groups(gpc_Chunks(gpc_push.record).at[kernel_of[k]], headers[k].yzw);
    }
  }
}

uvec2 term(uint column, uint k) {
  if (column == KERNELS) return uvec2(0u, flag_of[k]);
  return kernel_of[k] == column && groups_of[k] > 0u ? uvec2(groups_of[k], 1u) : uvec2(0u);
}

uvec2 sum_in_block(uint column, out uvec2 total) {
  uvec2 own = uvec2(0u);
  EACH_SLOT(k) own = add(own, term(column, k));
  return sum_before_thread(own, total);
}

void sum_blocks() {
  load_slots();
  for (uint column = 0u; column <= KERNELS; column++) {
    uvec2 total;
    sum_in_block(column, total);
    if (THREAD == 0u) BLOCK_SUMS[column * BLOCKS + GROUP] = total;
  }
}

void scan_blocks() {
  uint share = gpc_divide_up(BLOCKS, THREADS);
  uvec2 range = GROUP * BLOCKS + min(uvec2(THREAD, THREAD + 1u) * share, BLOCKS);
  uvec2 sum = uvec2(0u), total;
  for (uint at = range.x; at < range.y; at++) sum = add(sum, BLOCK_SUMS[at]);
  sum = sum_before_thread(sum, total);
  for (uint at = range.x; at < range.y; at++) {
    uvec2 own = BLOCK_SUMS[at];
    BLOCK_SUMS[at] = sum;
    sum = add(sum, own);
  }
  if (THREAD == 0u) TOTALS[GROUP] = total;
}

uvec2 sum_in_list(uint column) {
  uvec2 total;
  return add(BLOCK_SUMS[column * BLOCKS + GROUP], sum_in_block(column, total));
}

void place_commands() {
  load_slots();
  uint first_stage = sum_in_list(KERNELS).y, first_entry = 0u;
  for (uint kernel = 0u; kernel < KERNELS; kernel++) {
    uvec2 sum = sum_in_list(kernel);
    uint stage = first_stage;
    EACH_SLOT(k) {
      stage += flag_of[k];
      if (flag_of[k] != 0u && stage < STAGES) BOUNDS[stage * KERNELS + kernel] = sum;
      uvec2 own = term(kernel, k);
      if (own.y != 0u) ENTRIES[first_entry + sum.y] = uvec2(sum.x, first_slot + k);
      sum = add(sum, own);
    }
    first_entry += TOTALS[kernel].y;
  }
}

uvec2 sum_before_stage(uint stage, uint kernel) {
  if (stage == 0u) return uvec2(0u);
  return stage > min(TOTALS[KERNELS].y, STAGES - 1u) ? TOTALS[kernel] : BOUNDS[stage * KERNELS + kernel];
}

void write_records() {
  uint index = GROUP * THREADS + THREAD, stage = index / KERNELS, kernel = index % KERNELS, first_entry = 0u;
  if (stage >= STAGES) return;
  for (uint other = 0u; other < KERNELS; other++) {
    uvec2 total = TOTALS[other];
    if (other < kernel) first_entry += total.y;
    if (total.x == TOO_MANY_GROUPS) gpc_fault(1u, other + 1u, TOO_MANY_GROUPS - 1u, 0u);
  }
  uvec2 begin = sum_before_stage(stage, kernel), size = sum_before_stage(stage + 1u, kernel) - begin;
  RECORDS[2u * index] = fold_groups(gpc_fault_site == 0u ? size.x : 0u);
  uint first_slot = size.y > 0u ? ENTRIES[first_entry + begin.y].y : 0u;
  RECORDS[2u * index + 1u] = uvec4(first_entry + begin.y, size.y, begin.x, first_slot);
  gpc_report_fault();
}

void main() {
  if (PASS == SUM_BLOCKS) sum_blocks();
  else if (PASS == SCAN_BLOCKS) scan_blocks();
  else if (PASS == PLACE_COMMANDS) place_commands();
  else write_records();
}
