local effort = require("spec.support.effort")
local files = require("spec.support.files")
local imitations = require("spec.support.imitations")
local lists = require("spec.support.lists")
local process = require("spec.support.process")

local BASIC_SUBGROUPS = 1

describe("at Vulkan's least limits #cpu #posix #slow", function()
  imitations.skip_without_tools()

  it("the catalogue is right, with the tiles of a GPU and no optional feature", function()
    local passed = imitations.run({ "least", subgroupSupportedOperations = BASIC_SUBGROUPS }, { "--bare" })
    assert.is_nil(passed["include double.glsl"])
  end)

  -- The library refuses a kernel that is past a limit, so it is enough that these are declared.
  for _, sizes in ipairs({ { 128, 64 }, { 1024, 32 }, effort.IS_SOAK and { 128, 4 } or nil }) do
    local threads, device = sizes[1], imitations.with_lanes("least", sizes[2])
    device.maxComputeWorkGroupInvocations, device.maxComputeWorkGroupSize = threads, { threads, threads, 64 }
    it(("the widest kernels are valid, with %d threads and %d lanes"):format(threads, sizes[2]), function()
      local folder = files.temp_folder()
      device.spirv_folder = folder
      local env = imitations.env(imitations.hollow(device))
      process.succeed(process.interpreter .. " spec/support/catalogue/widest.lua", { env = env })
      local modules = lists.map(files.list(folder, "*.spv"), function(path)
        return { path = path, entry = { name = "widest.lua" } }
      end)
      assert.is_true(#modules > 50)
      imitations.validate(modules)
    end)
  end
end)
