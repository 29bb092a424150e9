local imitations = require("spec.support.imitations")

local MOST_KIBIBYTES = 2 * 2 ^ 20 -- its compiler can take all the memory that there is

describe("on SwiftShader #cpu #posix #slow", function()
  imitations.skip_without_tools()

  it("the catalogue is right", function()
    local device = { real_driver = imitations.tool("swiftshader.so") }
    local passed = imitations.run(device, {}, ("ulimit -d %d"):format(MOST_KIBIBYTES))
    assert.is_true(passed["sort pairs by the portable method"] and passed["image in a record"])
  end)
end)
