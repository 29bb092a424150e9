-- Blurs a picture with a Gaussian, in one pass across and one down.
-- Usage: blur.lua [OUTPUT.png [INPUT.png or INPUT.jpg]]
local gpu = require("gpucompute")

local SIGMA = 3
local HERE = debug.getinfo(1, "S").source:match("^@(.*/)") or "./"

local function declare_pass(format)
  return gpu.kernel({
    name = "blur_" .. format,
    args = {
      { "source", gpu.sampler2d({ filter = "nearest", wrap = "clamp" }) },
      { "direction", "vec2" },
      { "target", gpu.image2d(format) },
    },
    constants = { SIGMA = { "float", SIGMA }, RADIUS = 3 * SIGMA },
    body = [[
      vec4 sum = vec4(0);
      float total = 0;
      for (int i = -RADIUS; i <= RADIUS; i++) {
        float weight = exp(-0.5 * i * i / (SIGMA * SIGMA));
        sum += weight * texture(source, (vec2(id3) + 0.5 + i * direction) / vec2(grid));
        total += weight;
      }
      imageStore(target, ivec2(id3), sum / total);
    ]],
  })
end

local output, input = arg[1] or "blur.png", arg[2] or HERE .. "../docs/mandelbrot.png"
local picture = gpu.load_image(input)
-- Half floats between the passes keep the result from being rounded twice.
local between = gpu.image({ format = "rgba16f", width = picture.width, height = picture.height })
declare_pass("rgba16f")(picture, { 1, 0 }, between)
declare_pass("rgba8")(between, { 0, 1 }, picture)
picture:save(output)
print(
  ("Wrote %s: %d x %d pixels, blurred with a sigma of %g"):format(
    output,
    picture.width,
    picture.height,
    SIGMA
  )
)

return { sigma = SIGMA, input = input, picture = picture }
