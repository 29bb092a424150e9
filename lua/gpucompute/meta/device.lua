---@meta _
-- Devices, for editors.

---@class gpucompute.Adapter
---@field name string
---@field kind "discrete"|"integrated"|"virtual"|"cpu"
---@field problem? string why it cannot be opened

---@class gpucompute.Device: gpucompute.Adapter
---@field vendor integer the PCI or Khronos number
---@field model integer the vendor's number for this GPU
---@field driver string Vulkan's name for it in lower case, such as "mesa_radv", or "other"
---@field driver_version string in the driver's own words
---@field has_fixed_subgroups boolean whether a kernel can count on the size of its subgroups
---@field passed_over? string why no better device could be opened
---@field features gpucompute.Features
---@field limits gpucompute.Limits
---@field cuts_loops boolean whether the driver ends a thread's loops after 65,535 iterations
---@field is_over_metal boolean whether the driver translates kernels to Metal's language
local Device = {}

---Frees everything on the device.
function Device:close() end

---The same as close.
function Device:release() end

---@class gpucompute.Features
---@field buffer_float64_atomic_add boolean
---@field buffer_float64_atomics boolean
---@field buffer_float_atomic_add boolean
---@field buffer_float_atomics boolean
---@field buffer_int64_atomics boolean
---@field cooperative_matrix boolean
---@field cooperative_matrix_nv boolean
---@field cooperative_matrix_nv2 boolean
---@field extended_image_formats boolean
---@field float16 boolean
---@field float64 boolean
---@field float64_atomics boolean
---@field float_atomics boolean
---@field host_memory boolean
---@field image_arrays boolean
---@field image_float_atomic_add boolean
---@field image_float_atomics boolean
---@field implicit_host_barrier boolean
---@field int16 boolean
---@field int64 boolean
---@field int64_atomics boolean
---@field int8 boolean
---@field matrix_units boolean
---@field memory_model boolean
---@field nan_preservation boolean
---@field robust_images boolean
---@field shared_float64_atomic_add boolean
---@field shared_float64_atomics boolean
---@field shared_float_atomic_add boolean
---@field shared_float_atomics boolean
---@field shared_int64_atomics boolean
---@field subgroup_arithmetic boolean
---@field subgroup_ballot boolean
---@field subgroup_clustered boolean
---@field subgroup_extended_types boolean
---@field subgroup_partition boolean
---@field subgroup_quad boolean
---@field subgroup_shuffle boolean
---@field subgroup_size_control boolean
---@field subgroup_vote boolean
---@field unformatted_image_reads boolean
---@field unformatted_image_writes boolean
---@field uniform_16bit boolean
---@field uniform_8bit boolean
---@field variable_pointers boolean

---@class gpucompute.Limits
---@field memory integer bytes
---@field buffer_size integer bytes
---@field shared_memory integer bytes for a workgroup
---@field push_constants integer bytes
---@field subgroup_size integer
---@field min_subgroup_size integer
---@field max_subgroup_size integer
---@field workgroup_subgroups integer
---@field workgroup_threads integer
---@field workgroup_size integer[]
---@field workgroup_count integer[]
---@field matrix_shape integer[] rows, columns and terms of a cooperative product of halves, or zeros

---@class gpucompute.Stats
---@field buffers integer that are live
---@field bytes integer in those
---@field held_bytes integer with futures, command lists and staging
---@field reserved_bytes integer taken from the driver
---@field staging_bytes integer
---@field dispatches integer
---@field barriers integer
---@field submits integer
---@field compiles integer
---@field cache_hits integer kernels that came from the disk cache
