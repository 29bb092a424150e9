-- The version, extensions and macros that every kernel starts with.
local ALWAYS =
  [[EXT_buffer_reference EXT_buffer_reference_uvec2 EXT_scalar_block_layout EXT_control_flow_attributes
  EXT_null_initializer EXT_shader_explicit_arithmetic_types EXT_shader_atomic_float EXT_shader_atomic_int64
  KHR_memory_scope_semantics KHR_shader_subgroup_basic KHR_shader_subgroup_vote KHR_shader_subgroup_arithmetic
  KHR_shader_subgroup_ballot KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative
  KHR_shader_subgroup_clustered KHR_shader_subgroup_quad NV_shader_subgroup_partitioned
  EXT_shader_subgroup_extended_types_int8 EXT_shader_subgroup_extended_types_int16
  EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_float16]]

-- Vulkan does not say which threads share a subgroup. These drivers take them in order.
local IN_ORDER = { nvidia_proprietary = true, mesa_nvk = true, mesa_llvmpipe = true }

-- What the library's GLSL has to know of a device beyond its features.
local function traits_of(device)
  return {
    GPUCOMPUTE_CUTS_LOOPS = device.cuts_loops,
    GPC_YIELDS_AT_FENCES = device.cuts_loops, -- lavapipe takes any fence or barrier for barrier()
    GPC_IS_METAL = device.is_over_metal,
    GPC_IS_NVIDIA = device.driver == "nvidia_proprietary",
    GPC_LANES_ARE_IN_ORDER = IN_ORDER[device.driver],
    GPC_SUBGROUPS_VARY = not device.has_fixed_subgroups, -- they may be smaller than GPUCOMPUTE_SUBGROUP_SIZE
  }
end

---Extensions are on even where the device lacks their feature: the check of the SPIR-V then names it.
---@param job gpucompute.BuildJob
---@return string
return function(job)
  local macros = {}
  for feature, is_present in pairs(job.device.features) do
    if is_present then macros[#macros + 1] = ("#define GPUCOMPUTE_%s 1\n"):format(feature:upper()) end
  end
  for name, holds in pairs(traits_of(job.device)) do
    if holds then macros[#macros + 1] = ("#define %s 1\n"):format(name) end
  end
  table.sort(macros)
  return "#version 460\n"
    .. ALWAYS:gsub("%s*(%S+)", "#extension GL_%1 : enable\n")
    .. table.concat(macros)
    .. ("#define GPUCOMPUTE_WORKGROUP_THREADS %d\n"):format(job.threads)
    .. ("#define GPUCOMPUTE_SUBGROUP_SIZE %d\n"):format(job.subgroup_size)
end
