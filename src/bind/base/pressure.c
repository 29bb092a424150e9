#include "bind/base/pressure.h"
#include "bind/base/device.h"
#include "core/base/os.h"
#include "core/storage/collect.h"

#define USUAL_PAUSE (256 * GPU_MIB)
#define LEAST_PAUSE (16 * GPU_MIB) // an eighth of the smallest device, which spares most calls the sums

// Half of what a basic step gets through by default.
#if LUA_VERSION_NUM == 504
#define HEAP_PER_STEP (512 << 10)
#elif LUA_VERSION_NUM == 505
#define HEAP_PER_STEP (16 << 10)
#else
#define HEAP_PER_STEP (1 << 10)
#endif

enum {
  KERNEL_BYTES_PER_NS = 4096, // the fastest GPUs write about so much
  BUS_BYTES_PER_NS = 32,
  HEAP_PER_NS = 4,        // what a whole cycle gets through, at best
  RESERVED_PER_HEAP = 64, // what a driver hands out while a full collection gets through one byte
  WORK_PER_COST = 2,      // the time between two collections, in those, from which the pause need not grow
  MOST_FINALIZING_STEPS = 24,
  MOST_COST_RISE = 2, // so that one slow collection does not put off the next for long
};

typedef struct {
  lua_State *L;
  int device_index;
  const BindDevice *object;
  GpuMemoryKind kind;
  BindPressure *pressure;
} Pacer;

// A piece of garbage that tells when a collection has ended: until then the registry has an entry at its key.
typedef struct {
  const BindClass *class;
  const void *key;
} Witness;

static const BindClass witness_class = {"witness", 0};

// Raises if a step has finalized it.
static GpuDevice *device_of(Pacer pacer) {
  return pacer.object->device ? pacer.object->device : bind_check_device(pacer.L, pacer.device_index);
}

static uint64_t held_bytes(Pacer pacer) {
  const GpuStats *stats = gpu_device_stats(device_of(pacer));
  return pacer.kind == GPU_MEMORY_SHARED ? stats->held_shared_bytes
                                         : stats->held_bytes - stats->held_shared_bytes;
}

// How much garbage can be made in that time. If no kernel has run, buffers get their contents over the bus.
static uint64_t bytes_within(Pacer pacer, uint64_t ns) {
  bool is_computing = gpu_device_stats(device_of(pacer))->dispatches != pacer.pressure->dispatches;
  return ns * (is_computing ? KERNEL_BYTES_PER_NS : BUS_BYTES_PER_NS);
}

// The host's memory is wanted for other things, so there garbage stays in proportion to what is live.
static uint64_t as_pause(Pacer pacer, uint64_t wanted) {
  const GpuDeviceInfo *info = gpu_device_info(device_of(pacer));
  bool is_hosts = pacer.kind == GPU_MEMORY_SHARED || info->adapter.kind != GPU_DISCRETE;
  if (is_hosts) wanted = gpu_min(wanted, pacer.pressure->surviving);
  return gpu_min(gpu_max(wanted, USUAL_PAUSE), info->limits.memory / 8);
}

static int finalize_witness(lua_State *L) {
  const Witness *witness = bind_check_object(L, 1, &witness_class);
  lua_pushnil(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, witness->key);
  return 0;
}

const BindMethods bind_witness_methods = {
    .class = &witness_class, .metamethods = (const luaL_Reg[]){{"__gc", finalize_witness}, {NULL, NULL}}};

static void drop_witness(lua_State *L, const void *key) {
  ((Witness *)bind_new_object(L, &witness_class, sizeof(Witness)))->key = key;
  lua_pushboolean(L, true);
  lua_rawsetp(L, LUA_REGISTRYINDEX, key);
  lua_pop(L, 1);
}

static bool has_witness(lua_State *L, const void *key) {
  bool has = lua_rawgetp(L, LUA_REGISTRYINDEX, key) != LUA_TNIL;
  lua_pop(L, 1);
  return has;
}

typedef enum { UNDER_WAY, ENDED_YOUNG, ENDED_WHOLE } Progress;

// Lua 5.3 starts with one finalizer in a step, the witness's, and doubles that until the cycle ends.
static Progress run_finalizers(lua_State *L) {
  for (int step = 0; step < MOST_FINALIZING_STEPS && lua_gc(L, LUA_GCSTEP, BIND_BASIC_STEP) == 0;) step++;
  return ENDED_WHOLE;
}

// The script's own allocations may have ended the collection meanwhile.
static Progress step_until(Pacer pacer, uint64_t due) {
  BindPressure *pressure = pacer.pressure;
  while (has_witness(pacer.L, pressure)) {
    if (pressure->steps >= due) return UNDER_WAY;
    pressure->steps++;
    bool has_ended = lua_gc(pacer.L, LUA_GCSTEP, BIND_BASIC_STEP) == 1;
    if (LUA_VERSION_NUM == 503) { // which may first have to end a cycle that is older than the garbage
      if (has_witness(pacer.L, pressure)) continue;
      return has_ended ? ENDED_WHOLE : run_finalizers(pacer.L);
    }
    if (has_ended) return ENDED_WHOLE;
    if (pressure->steps == 1 && !has_witness(pacer.L, pressure)) return ENDED_YOUNG;
  }
  return ENDED_WHOLE;
}

// Much of a collection's cost grows with the garbage, so a pause that followed that alone would run away.
static uint64_t enough_pause(const BindPressure *pressure, uint64_t garbage, uint64_t start_ns) {
  double per_ns = (double)garbage / (double)gpu_max(start_ns - pressure->ended_ns, 1);
  return (uint64_t)((per_ns < KERNEL_BYTES_PER_NS ? per_ns : KERNEL_BYTES_PER_NS) * WORK_PER_COST *
                    (double)pressure->cost_ns);
}

// Steps miss what has grown old. That may pile up until new memory for it has cost more than freeing it
// would.
static uint64_t most_held(Pacer pacer, uint64_t heap, uint64_t span) {
  const BindPressure *pressure = pacer.pressure;
  bool has_grown =
      gpu_device_stats(device_of(pacer))->reserved_bytes > pressure->reserved + heap * RESERVED_PER_HEAP;
  return pressure->surviving + gpu_max(pressure->surviving, has_grown ? as_pause(pacer, 0) : span);
}

static void advance(Pacer pacer, uint64_t growth, uint64_t past_pause) {
  BindPressure *pressure = pacer.pressure;
  uint64_t heap = (uint64_t)lua_gc(pacer.L, LUA_GCCOUNT, 0) << 10;
  uint64_t span = as_pause(pacer, bytes_within(pacer, heap / HEAP_PER_NS));
  uint64_t due = 1 + (uint64_t)((double)past_pause / (double)span * (double)heap / HEAP_PER_STEP);
  bool is_first = pressure->steps == 0;
  uint64_t start = gpu_clock_ns();
  Progress progress = step_until(pacer, due);
  if (progress == UNDER_WAY && past_pause <= 2 * span) return;

  uint64_t most_ns = MOST_COST_RISE * gpu_max(pressure->cost_ns, USUAL_PAUSE / KERNEL_BYTES_PER_NS);
  bool was_one_step = is_first && pressure->steps == 1;
  pressure->cost_ns = was_one_step ? gpu_min(gpu_clock_ns() - start, most_ns) : heap / HEAP_PER_NS;
  pressure->enough = was_one_step ? enough_pause(pressure, growth, start) : UINT64_MAX;
  pressure->dispatches = gpu_device_stats(device_of(pacer))->dispatches;
  pressure->steps = 0;
  gpu_storages_collect(device_of(pacer), false);
  uint64_t held = held_bytes(pacer), limit = most_held(pacer, heap, span);
  if (progress == UNDER_WAY || (progress == ENDED_YOUNG && held > limit)) {
    bind_reclaim(pacer.L, device_of(pacer));
  } else if (progress == ENDED_WHOLE && held > limit) {
    gpu_storages_collect(device_of(pacer), true); // records may no longer refer to what they keep alive
  }
  pressure->kept = held_bytes(pacer);
  pressure->ended_ns = gpu_clock_ns();
  if (held <= limit && progress != UNDER_WAY) return;
  pressure->surviving = pressure->kept;
  pressure->reserved = gpu_device_stats(device_of(pacer))->reserved_bytes;
}

void bind_relieve_pressure(lua_State *L, int device_index) {
  BindDevice *object = bind_check_object(L, device_index, &bind_device_class);
  for (GpuMemoryKind kind = 0; kind < GPU_MEMORY_KINDS; kind++) {
    BindPressure *pressure = &object->pressures[kind];
    Pacer pacer = {L, device_index, object, kind, pressure};
    uint64_t held = held_bytes(pacer);
    pressure->kept = gpu_min(pressure->kept, held);
    pressure->surviving = gpu_min(pressure->surviving, held);
    // With a pause of at least what is kept, a buffer that lives for a few frames still dies young.
    uint64_t start = pressure->kept + LEAST_PAUSE;
    if (held > start) {
      uint64_t affordable = gpu_min(bytes_within(pacer, pressure->cost_ns), pressure->enough);
      start = pressure->kept + as_pause(pacer, gpu_max(affordable, pressure->kept));
    }
    if (held <= start) {
      pressure->steps = 0;
    } else if (lua_gc(L, LUA_GCISRUNNING, 0) == 1) {
      if (pressure->steps == 0) drop_witness(L, pressure);
      advance(pacer, held - pressure->kept, held - start);
    }
  }
}
