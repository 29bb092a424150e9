-- Declares users' kernels.
local Builder = require("gpucompute.kernel.builder")
local copies = require("gpucompute.support.copies")
local core = require("gpucompute.core")
local declaration = require("gpucompute.kernel.declaration")
local reload = require("gpucompute.background.reload")
local sources = require("gpucompute.kernel.sources")

local kernels = {}

local function declare(given, form, precautions)
  local definition = sources.add_precautions(declaration.read(given, form), precautions)
  local declared = Builder.new_kernel(definition)
  local builder = core.builder_of(declared)
  builder.watch = reload.watch(builder.properties, definition.read)
  core.prepare(given.device or core.device(), "direct", declared)
  return declared
end

---@param given gpucompute.KernelDeclaration
---@return gpucompute.Kernel
function kernels.kernel(given)
  return declare(given, "kernel")
end

---@param given gpucompute.KernelDeclaration
---@param precautions? gpucompute.Precautions
---@return gpucompute.Kernel
function kernels.elementwise(given, precautions)
  return declare(given, "elementwise", precautions)
end

local function redeclare(stale, read)
  local builder = core.builder_of(stale)
  local definition = copies.shallow(builder.definition) --[[@as gpucompute.UsersDefinition]]
  definition.read, definition.source = read, nil
  sources.fetch(definition)
  declaration.follow_code(definition)
  local fresh = Builder.new_kernel(definition)
  core.builder_of(fresh).watch = builder.watch
  return fresh
end

reload.add_methods(core.classes.kernel.methods, {
  watch_of = function(kernel)
    return core.builder_of(kernel).watch
  end,
  redeclare = redeclare,
  build = core.build_alike,
  take = function(kernel, fresh)
    core.take_code(kernel, fresh)
    fresh:release()
  end,
})

return kernels
