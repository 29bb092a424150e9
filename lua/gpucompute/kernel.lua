-- Declares kernels. The core calls back here for each variant that it needs.
local arguments = require("gpucompute.kernel.arguments")
local core = require("gpucompute.core")
local declaration = require("gpucompute.kernel.declaration")
local diagnostics = require("gpucompute.glsl.diagnostics")
local errors = require("gpucompute.errors")
local generate = require("gpucompute.kernel.generate")

---@class gpucompute.Builder
---@field definition gpucompute.Definition
---@field first_product gpucompute.Product
local Builder = {}
Builder.__index = Builder

---@param device gpucompute.Device
---@param launch gpucompute.Launch
---@param cautious boolean
---@return gpucompute.Product
function Builder:build(device, launch, cautious)
  local product = generate(self.definition, device, launch, cautious)
  local spirv, log = core.compile(product.glsl, device)
  if not spirv then diagnostics.refuse(self.definition.source, log) end
  product.spirv = spirv
  self.first_product = self.first_product or product
  return product
end

---@param key string
function Builder:refuse_argument(key)
  local known = {}
  for _, field in ipairs(self.definition.arguments.fields) do
    known[field.name] = true
  end
  errors.raise("%s has no argument %s%s", self.definition.name, errors.show(key), errors.suggest(key, known))
end

local kernel = {}

---@param given gpucompute.KernelDeclaration
---@param form "kernel"|"elementwise"
---@return gpucompute.Kernel
function kernel.declare(given, form)
  local definition, traits = declaration.read(given, form), {}
  for i, field in ipairs(definition.arguments.fields) do
    traits[i] = {
      per_element = definition.per_element[field.name],
      alignment = arguments.usual_alignment(definition, field),
      is_read_only = definition.read_only[field.name],
      is_over = field.name == definition.over,
    }
  end
  local builder = setmetatable({ definition = definition }, Builder)
  local declared = core.kernel({ name = definition.name, form = form }, definition.arguments, builder, traits)
  core.prepare(declared, given.device or core.device(), "direct")
  return declared
end

local methods = core.classes.kernel.methods

function methods:glsl()
  return core.builder_of(self).first_product.glsl
end

function methods:spirv()
  return core.builder_of(self).first_product.spirv
end

return kernel
