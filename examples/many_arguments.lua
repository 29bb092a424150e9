-- A scientific kernel as it comes: fourteen arguments, all but one in double precision, and more bytes of
-- them than a device's push constants hold. It sums resonances at points along a line through a crystal.
local gpu = require("gpucompute")

local COMPLEX = [[
  dvec2 times(dvec2 a, dvec2 b) { return dvec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
]]

local respond = gpu.elementwise({
  name = "respond",
  args = {
    { "cell", "double[3][3]" },
    { "rotation", "double[3][3]" },
    { "origin", "double[3]" },
    { "spacing", "double" },
    { "width", "double" },
    { "gain", "double" },
    { "background", "double" },
    { "terms", "int" },
    { "centres", gpu.input("double"), gather = true },
    { "weights", gpu.input("double"), gather = true },
    { "phases", gpu.input("dvec2"), gather = true },
    { "couplings", gpu.input("dvec2[3]"), gather = true },
    { "radius", gpu.output("double") },
    { "response", gpu.output("dvec2") },
  },
  constants = { PI = { "double", math.pi } },
  header = COMPLEX .. [[
    dvec3 transform(double m[3][3], dvec3 v) {
      dvec3 product;
      for (int row = 0; row < 3; row++) product[row] = m[row][0] * v.x + m[row][1] * v.y + m[row][2] * v.z;
      return product;
    }
  ]],
  body = [[
    dvec3 point = dvec3(origin[0] + spacing * id, origin[1], origin[2]);
    dvec3 k = transform(rotation, transform(cell, point));
    radius = length(k);
    dvec2 total = dvec2(0);
    for (int term = 0; term < terms; term++) {
      double detuning = radius - centres[term];
      double peak = weights[term] * width / (PI * (detuning * detuning + width * width));
      for (int axis = 0; axis < 3; axis++) {
        total += peak * k[axis] * times(phases[term], couplings[term][axis]);
      }
    }
    response = gain * total + dvec2(background, 0);
  ]],
})

-- Two complex polynomials, passed by value as one two-dimensional array.
local correct = gpu.elementwise({
  name = "correct",
  args = { { "coefficients", "dvec2[2][3]" }, { "z", gpu.inout("dvec2") } },
  header = COMPLEX .. [[
    dvec2 polynomial(int which, dvec2 at) {
      return coefficients[which][0] + times(at, coefficients[which][1] + times(at, coefficients[which][2]));
    }
  ]],
  body = "z = times(polynomial(0, z), polynomial(1, z));",
})

local POINTS = 6
local cos, sin = math.cos(0.3), math.sin(0.3)
local radius, response = gpu.buffer("double", POINTS), gpu.buffer("dvec2", POINTS)

respond({
  cell = { { 1.1, 0.2, 0 }, { 0, 0.9, 0.1 }, { 0, 0, 1.3 } },
  rotation = { { cos, -sin, 0 }, { sin, cos, 0 }, { 0, 0, 1 } },
  origin = { 0.1, 0.2, 0.3 },
  spacing = 1 / 3,
  width = 0.25,
  gain = 0.1,
  background = 1e-9,
  terms = 2,
  centres = gpu.buffer("double", { 0.7, 1.6 }),
  weights = gpu.buffer("double", { 1, 0.4 }),
  phases = gpu.buffer("dvec2", { { 1, 0 }, { 0, 1 } }),
  couplings = gpu.buffer("dvec2[3]", { { { 1, 0 }, { 0, 1 }, { 1, 1 } }, { { 2, 0 }, { 0, -1 }, { 0, 0 } } }),
  radius = radius,
  response = response,
})
correct({ { { 0, 0 }, { 1, 0 }, { 0.01, 0 } }, { { 1, 0 }, { 0, -0.02 }, { 0, 0 } } }, response)

print(("%18s %19s %19s"):format("radius", "real", "imaginary"))
for i, z in ipairs(response:read()) do
  print(("%18.15f %19.15f %19.15f"):format(radius[i], z[1], z[2]))
end

return { respond = respond, correct = correct }
