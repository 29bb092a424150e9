-- Zooms into the Mandelbrot set, far past where floats can tell one pixel from the next, and draws four of
-- the views side by side.
local gpu = require("gpucompute")

local CENTRE = { -0.743643887037151, 0.131825904205330 }
local SIDE = 200
local VIEWS = { -- how much of the plane each shows, and the steps that its detail needs
  { span = 3, steps = 100 },
  { span = 3e-3, steps = 600 },
  { span = 2e-5, steps = 2500 },
  { span = 6e-11, steps = 8000 },
}

local escape = gpu.kernel({
  name = "escape",
  args = {
    { "centre", "dvec2" },
    { "span", "double" },
    { "steps", "int" },
    { "counts", gpu.image2d("r32f") },
  },
  body = [[
    dvec2 c = centre + span * dvec2(1, -1) * ((dvec2(id3.xy) + 0.5) / dvec2(grid.xy) - 0.5);
    dvec2 z = dvec2(0);
    int n = 0;
    for (; n < steps && dot(z, z) < 256; n++) z = dvec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    // How far the last step overshot gives the count a fraction, which smooths the bands away.
    float count = n < steps ? n + 4 - log2(log2(float(dot(z, z)))) : 0;
    imageStore(counts, ivec2(id3), vec4(count));
  ]],
})

local paint = gpu.kernel({
  name = "paint",
  args = { { "counts", gpu.image2d("r32f") }, { "left", "int" }, { "picture", gpu.image2d("rgba8") } },
  over = "counts",
  body = [[
    float count = imageLoad(counts, ivec2(id3)).x;
    vec3 colour = count > 0 ? 0.5 + 0.5 * cos(2.2 * log(count + 8) + vec3(3.6, 4.2, 4.9)) : vec3(0);
    imageStore(picture, ivec2(id3) + ivec2(left, 0), vec4(colour, 1));
  ]],
})

local counts = gpu.image({ format = "r32f", width = SIDE, height = SIDE })
local picture = gpu.image({ format = "rgba8", width = SIDE * #VIEWS, height = SIDE })
for i, view in ipairs(VIEWS) do
  escape(CENTRE, view.span, view.steps, counts)
  paint(counts, (i - 1) * SIDE, picture)
end

local path = arg[1] or "mandelbrot.png"
picture:save(path)
print(("Wrote %s: a zoom by %.0e"):format(path, VIEWS[1].span / VIEWS[#VIEWS].span))

return { centre = CENTRE, view = VIEWS[#VIEWS], counts = counts, picture = picture }
