#include "bind/objects/kernel.h"
#include "bind/base/device.h"
#include "bind/base/fields.h"
#include "bind/base/library.h"
#include "bind/base/owned_bytes.h"
#include "bind/objects/image.h"
#include "core/launch/kernel.h"

#include <string.h>

const char *const bind_launches[] = {"direct", "counted", "listed", NULL};

BindKernel *bind_check_kernel(lua_State *L, int index) {
  BindKernel *kernel = bind_check_object(L, index, &bind_kernel_class);
  if (kernel->is_released) bind_raise(L, "the kernel %.100s was released", kernel->arguments->name);
  return kernel;
}

// What the stack holds for each kernel that is being built.
enum { PENDING_KERNEL, PENDING_PRODUCT, PENDING_BINDINGS, PENDING_OUTPUT, PENDING_SIZE };

GpuBuild bind_read_product(lua_State *L, int product) {
  GpuPipelineOptions options = {
      .geometry = {{bind_integer_field(L, product, "tile_x"), bind_integer_field(L, product, "tile_y"),
                    bind_integer_field(L, product, "tile_z")},
                   bind_integer_field(L, product, "flat")},
      .effects = bind_integer_field(L, product, "follows_references") * GPU_FOLLOWS_REFERENCES |
                 bind_integer_field(L, product, "stores_references") *
                     (GPU_STORES_REFERENCES | GPU_STORES_ARGUMENTS),
      .subgroup_size = bind_integer_field(L, product, "subgroup_size"),
      .full_subgroups = bind_integer_field(L, product, "full_subgroups"),
      .prints = bind_integer_field(L, product, "prints"),
      .reads_inputs_late = bind_integer_field(L, product, "reads_inputs_late"),
      .bindings.uses_image_table = bind_integer_field(L, product, "uses_image_table"),
  };
  lua_getfield(L, product, "fault_texts");
  options.fault_texts = luaL_checklstring(L, -1, &options.fault_texts_size);
  lua_getfield(L, product, "label");
  options.name = luaL_checkstring(L, -1);
  lua_getfield(L, product, "glsl");
  const char *glsl = luaL_checkstring(L, -1);
  lua_pop(L, 3);
  return (GpuBuild){.glsl = glsl, .options = options};
}

// Pushes a method of the kernel's builder, and the builder.
static void push_builder_method(lua_State *L, int kernel, const char *name) {
  lua_getiuservalue(L, kernel, BIND_KERNEL_BUILDER);
  lua_getfield(L, -1, name);
  lua_insert(L, -2);
}

// With a kernel on top, pushes the rest of what is pending for it.
static GpuBuild generate(lua_State *L, int device, BindVariant variant) {
  int pending = lua_gettop(L);
  push_builder_method(L, pending, "generate");
  lua_pushvalue(L, device);
  lua_pushstring(L, bind_launches[variant.launch]);
  lua_pushboolean(L, variant.unaligned_or_aliased);
  bind_call_library(L, 4, 1);
  GpuBuild build = bind_read_product(L, pending + PENDING_PRODUCT);
  if (variant.launch != BIND_LISTED)
    bind_list_image_arguments(L, bind_check_kernel(L, pending)->arguments, &build.options.bindings);
  lua_settop(L, pending + PENDING_BINDINGS);
  bind_new_owned_bytes(L);
  return build;
}

// No Lua code runs in here, and nothing raises once the builds have made something that needs an owner.
static GpuStatus run_builds(lua_State *L, int device_index, int first_pending, BindVariant variant,
                            GpuBuild *builds, int count) {
  GpuDevice *device = bind_check_device(L, device_index);
  for (int i = 0; i < count; i++)
    bind_reserve_variant(L, &bind_check_kernel(L, first_pending + i * PENDING_SIZE)->variants);
  GPU_TRY(gpu_kernels_build(device, builds, (size_t)count));
  for (int i = 0, pending = first_pending; i < count; i++, pending += PENDING_SIZE) {
    BindOwnedBytes *output = lua_touserdata(L, pending + PENDING_OUTPUT);
    BindKernel *kernel = lua_touserdata(L, pending);
    free(output->data);
    output->data = builds[i].output.data;
    output->size = builds[i].output.size;
    if (builds[i].pipeline) bind_add_variant(&kernel->variants, (BindBuilt){variant, builds[i].pipeline});
  }
  return GPU_OK;
}

// Gives the builder its SPIR-V, or raises.
static void conclude(lua_State *L, int pending, const GpuBuild *build) {
  if (build->status == GPU_OK || build->is_refused) {
    push_builder_method(L, pending, build->is_refused ? "refuse_code" : "accept");
    bind_push_owned_bytes(L, lua_touserdata(L, pending + PENDING_OUTPUT));
    lua_pushvalue(L, pending + PENDING_PRODUCT);
    bind_call_library(L, 3, 0);
  } else if (build->status == GPU_MISUSE) {
    bind_raise(L, "%.100s: %s", bind_check_kernel(L, pending)->arguments->name, build->error.message);
  } else {
    bind_raise(L, "%s", build->error.message);
  }
}

static bool needs_building(lua_State *L, int first, int index, BindVariant variant) {
  for (int earlier = first; earlier < index; earlier++) {
    if (lua_rawequal(L, earlier, index)) return false;
  }
  return !bind_find_pipeline(&bind_check_kernel(L, index)->variants, variant);
}

static void defer(lua_State *L, int index, int device, BindVariant variant) {
  push_builder_method(L, index, "defer");
  lua_pushvalue(L, index);
  lua_pushvalue(L, device);
  lua_pushstring(L, bind_launches[variant.launch]);
  lua_pushboolean(L, variant.unaligned_or_aliased);
  bind_call_library(L, 5, 0);
}

// Builds a variant of each of the kernels from `first` to `last` on the stack, side by side.
static void build_pipelines(lua_State *L, int first, int last, BindVariant variant) {
  int device = lua_gettop(L) + 1;
  int first_pending = device + 2;
  int count = 0;
  luaL_checkstack(L, (last - first + 1) * PENDING_SIZE + LUA_MINSTACK, "building kernels");
  bind_check(L, variant.device, gpu_device_check_usable(variant.device));
  bind_push_device(L, variant.device);
  GpuBuild *builds = lua_newuserdatauv(L, (size_t)(last - first + 1) * sizeof *builds, 0);
  for (int index = first; index <= last; index++) {
    if (!needs_building(L, first, index, variant)) continue;
    if (gpu_is_preparing(variant.device)) {
      defer(L, index, device, variant);
    } else {
      lua_pushvalue(L, index);
      builds[count++] = generate(L, device, variant);
    }
  }
  BIND_CALL(L, bind_check_device(L, device), run_builds(L, device, first_pending, variant, builds, count));
  for (int i = 0, pending = first_pending; i < count; i++, pending += PENDING_SIZE) {
    if (builds[i].status == GPU_OUT_OF_MEMORY) {
      bind_reclaim(L, bind_check_device(L, device));
      BIND_CALL(L, bind_check_device(L, device), run_builds(L, device, pending, variant, &builds[i], 1));
    }
    conclude(L, pending, &builds[i]);
  }
  lua_settop(L, device - 1);
}

void bind_build_pipeline(lua_State *L, int index, BindVariant variant) {
  if (needs_building(L, index, index, variant)) build_pipelines(L, index, index, variant);
}

// kernel(properties, arguments type, builder, a table for each argument)
static int create_kernel(lua_State *L) {
  enum { PROPERTIES = 1, ARGUMENTS, BUILDER, TRAITS };
  const GpuLayout *arguments = bind_check_layout(L, ARGUMENTS);
  luaL_checktype(L, TRAITS, LUA_TTABLE);
  size_t slots_size = arguments->references * sizeof(GpuReferenceSlot);
  BindKernel *kernel = bind_new_object(L, &bind_kernel_class, sizeof *kernel + slots_size + arguments->count);
  GpuReferenceSlot *slot = memcpy(kernel + 1, bind_reference_map(arguments)->slots, slots_size);
  uint8_t *alignments = (uint8_t *)slot + slots_size;
  kernel->arguments = arguments;
  kernel->signature = (GpuSignature){arguments->size, {slot, arguments->references}};
  kernel->alignments = alignments;
  bind_anchor(L, BIND_PROPERTIES, PROPERTIES);
  bind_anchor(L, BIND_KERNEL_ARGUMENTS, ARGUMENTS);
  bind_anchor(L, BIND_KERNEL_BUILDER, BUILDER);
  for (uint32_t i = 0; i < arguments->count; i++) {
    const GpuMember *argument = &arguments->members[i];
    lua_rawgeti(L, TRAITS, i + 1);
    if (argument->layout->kind == GPU_REFERENCE) {
      slot->per_element = bind_integer_field(L, -1, "per_element");
      alignments[i] = (uint8_t)bind_integer_field(L, -1, "alignment");
    }
    if (bind_integer_field(L, -1, "appends")) slot[1].is_count = true;
    if (bind_integer_field(L, -1, "is_over")) kernel->over = argument;
    if (bind_integer_field(L, -1, "is_read_only")) slot->writable = false;
    bool reads_as_before = bind_integer_field(L, -1, "reads_as_before");
    for (const GpuReferenceSlot *end = slot + argument->layout->references; slot < end; slot++)
      slot->reads_as_before = reads_as_before && !slot->writable && slot->stride > 0;
    lua_pop(L, 1);
  }
  return 1;
}

// prepare(device, launch, kernels...)
static int prepare(lua_State *L) {
  BindVariant variant = {bind_check_device(L, 1), luaL_checkoption(L, 2, NULL, bind_launches), false};
  build_pipelines(L, 3, lua_gettop(L), variant);
  return 0;
}

enum { KERNEL = 1, FRESH };

// build_alike(kernel, fresh): builds `fresh` in every way that `kernel` is built.
static int build_alike(lua_State *L) {
  lua_settop(L, FRESH);
  bind_prune_variants(&bind_check_kernel(L, KERNEL)->variants);
  for (size_t i = 0; i < bind_check_kernel(L, KERNEL)->variants.count; i++)
    bind_build_pipeline(L, FRESH, bind_check_kernel(L, KERNEL)->variants.items[i].variant);
  if (bind_check_kernel(L, FRESH)->variants.count == 0) // its devices have all been closed
    bind_build_pipeline(L, FRESH, (BindVariant){bind_push_current_device(L), BIND_DIRECT, false});
  return 0;
}

// Fresh code may write an image that the old code did not.
static void take_traits(BindKernel *kernel, const BindKernel *fresh) {
  memcpy(kernel + 1, fresh + 1, kernel->signature.map.count * sizeof(GpuReferenceSlot));
  kernel->over = fresh->over;
}

// take_code(kernel, fresh): does the same, waits for any worker, and swaps their code.
static int take_code(lua_State *L) {
  build_alike(L);
  BindKernel *kernel = bind_check_kernel(L, KERNEL);
  BindKernel *fresh = bind_check_kernel(L, FRESH);
  bind_await_variants(L, &fresh->variants);
  BindVariants stale = kernel->variants;
  kernel->variants = fresh->variants;
  fresh->variants = stale;
  take_traits(kernel, fresh);
  lua_getiuservalue(L, FRESH, BIND_KERNEL_BUILDER);
  lua_setiuservalue(L, KERNEL, BIND_KERNEL_BUILDER);
  return 0;
}

static int builder_of(lua_State *L) {
  bind_check_object(L, 1, &bind_kernel_class);
  lua_getiuservalue(L, 1, BIND_KERNEL_BUILDER);
  return 1;
}

static int release(lua_State *L) {
  BindKernel *kernel = bind_check_object(L, 1, &bind_kernel_class);
  bind_clear_variants(&kernel->variants);
  kernel->is_released = true;
  return 0;
}

const BindMethods bind_kernel_methods = {
    .class = &bind_kernel_class,
    .methods = (const BindMethod[]){{"release", release, 0}, {0}},
    .metamethods =
        (const luaL_Reg[]){
            {"__index", bind_index_properties}, {"__close", release}, {"__gc", release}, {NULL, NULL}},
};

const luaL_Reg bind_kernel_functions[] = {{"kernel", create_kernel},    {"prepare", prepare},
                                          {"build_alike", build_alike}, {"take_code", take_code},
                                          {"builder_of", builder_of},   {NULL, NULL}};
