#include "bind/objects/call.h"
#include "bind/base/log.h"
#include "bind/objects/kernel.h"
#include "bind/values/arguments.h"
#include "bind/values/handles.h"

enum { KERNEL = 1, GRID };

typedef struct {
  lua_State *L;
  const BindKernel *kernel;
  int first, last; // the stack slots of the arguments
  bool has_grid;
  const BindBuffer *counter;
  GpuDispatch dispatch;
} Call;

static bool is_unaligned_or_aliased(const BindKernel *kernel, const uint8_t *bytes) {
  for (uint32_t i = 0; i < kernel->arguments->count; i++) {
    if (kernel->alignments[i] == 0) continue;
    uint64_t address = bind_argument_reference(bytes, kernel->arguments->members[i].offset).address;
    if (address & (kernel->alignments[i] - 1U)) return true;
  }
  return gpu_arguments_alias(&kernel->signature, bytes);
}

static void find_grid(Call *call, const GpuDevice *device) {
  GpuDispatch *dispatch = &call->dispatch;
  bind_check_lengths(call->L, call->kernel->arguments, &call->kernel->signature.map, dispatch->arguments,
                     call->has_grid ? dispatch->grid : NULL);
  if (call->counter) {
    dispatch->counter = bind_span_range(call->L, call->counter, (BindSpan){0, 1});
    dispatch->counter.size = call->counter->layout->extent;
  } else if (!call->has_grid && call->kernel->over->layout->kind == GPU_IMAGE) {
    GpuReference reference = bind_argument_reference(dispatch->arguments, call->kernel->over->offset);
    const GpuStorage *image = gpu_reference_range(device, &reference, 0).storage;
    GpuBox box = {.size = {1, 1, 1}};
    if (image) box = gpu_shape_first_level(&image->image, gpu_view_level(reference.length));
    for (int axis = 0; axis < 3; axis++) dispatch->grid[axis] = box.size[axis];
  } else if (!call->has_grid) {
    dispatch->grid[0] = bind_argument_reference(dispatch->arguments, call->kernel->over->offset).length;
    dispatch->grid[1] = dispatch->grid[2] = 1;
  }
}

// False if it had to run Lua code, which may have changed the arguments, so that it must start again.
static bool attempt(Call *call, bool *has_reclaimed) {
  lua_State *L = call->L;
  GpuDevice *device = call->counter ? bind_device_of(L, call->counter) : NULL;
  BindMarshal marshal =
      bind_marshal_arguments(L, KERNEL, call->first, call->last, device, call->dispatch.arguments);
  device = marshal.device ? marshal.device : bind_push_current_device(L);
  find_grid(call, device);
  BindVariant variant = {device, call->counter ? BIND_COUNTED : BIND_DIRECT,
                         is_unaligned_or_aliased(call->kernel, call->dispatch.arguments)};
  call->dispatch.pipeline = bind_find_pipeline(&call->kernel->variants, variant);
  GpuStatus status = call->dispatch.pipeline ? gpu_dispatch(&call->dispatch) : GPU_OK;
  bind_marshal_end(&marshal);
  if (!call->dispatch.pipeline) {
    bind_build_pipeline(L, KERNEL, variant);
    return false;
  }
  if (status == GPU_OUT_OF_MEMORY && !*has_reclaimed) {
    *has_reclaimed = true;
    bind_reclaim(L, device);
    return false;
  }
  if (status == GPU_MISUSE)
    bind_raise(L, "%.100s: %s", call->kernel->arguments->name, gpu_device_message(device));
  bind_check(L, device, status);
  return true;
}

static int run(Call *call) {
  BindNearby nearby;
  bool has_reclaimed = false;
  call->last = lua_gettop(call->L);
  call->dispatch.signature = &call->kernel->signature;
  call->dispatch.arguments = bind_scratch(call->L, call->kernel->signature.size, &nearby);
  while (!attempt(call, &has_reclaimed)) lua_settop(call->L, call->last + 1);
  return 0;
}

static bool may_declare_over(const GpuLayout *arguments) {
  for (uint32_t i = 0; i < arguments->count; i++) {
    if (arguments->members[i].layout->kind == GPU_REFERENCE ||
        arguments->members[i].layout->kind == GPU_IMAGE)
      return true;
  }
  return false;
}

static int call_kernel(lua_State *L) {
  Call call = {.L = L, .kernel = bind_check_kernel(L, KERNEL), .first = KERNEL + 1};
  if (!call.kernel->over) {
    bind_await_variants(L, &bind_check_kernel(L, KERNEL)->variants); // a misspelt name may be the cause
    bind_raise(
        L, "%.100s writes no buffer or image that could give its grid: use kernel:dispatch(grid, ...)%s",
        call.kernel->arguments->name, may_declare_over(call.kernel->arguments) ? ", or declare `over`" : "");
  }
  return bind_return(L, run(&call));
}

static void check_counter(lua_State *L, const Call *call) {
  const GpuLayout *layout = call->counter->layout;
  const GpuLayout *scalar = layout->kind == GPU_VECTOR && layout->count <= 3 ? layout->element : layout;
  const char *name = call->kernel->arguments->name;
  if (scalar->kind != GPU_SCALAR || scalar->number != GPU_UNSIGNED || scalar->extent != sizeof(uint32_t)) {
    bind_raise(L, "%.100s: a grid comes from a buffer of uint or uvec3, not of %.200s", name, layout->name);
  }
  if (call->counter->length == 0)
    bind_raise(L, "%.100s: the buffer that should hold the grid is empty", name);
}

static int dispatch_kernel(lua_State *L) {
  Call call = {.L = L,
               .kernel = bind_check_kernel(L, KERNEL),
               .first = GRID + 1,
               .counter = bind_test(L, GRID, &bind_buffer_class)};
  call.has_grid = !call.counter;
  if (call.counter) {
    check_counter(L, &call);
  } else {
    bind_check_grid(L, GRID, call.kernel->arguments->name, call.dispatch.grid);
  }
  return run(&call);
}

const BindMethods bind_call_methods = {
    .class = &bind_kernel_class,
    .methods = (const BindMethod[]){{"dispatch", dispatch_kernel, BIND_ANY_ARGUMENTS}, {0}},
    .metamethods = (const luaL_Reg[]){{"__call", call_kernel}, {NULL, NULL}}};
