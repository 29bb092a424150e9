-- A scene refers to its meshes, and each mesh to its points. A thread per mesh decides on the GPU which of
-- three kernels draws it, for a camera that looks along +z.
local gpu = require("gpucompute")

local Mesh = gpu.struct("Mesh", {
  { "centre", "vec3" },
  { "radius", "float" },
  { "points", gpu.input("vec3") }, -- relative to the centre
  { "screen", gpu.output("vec2") }, -- where each point lands
})
local Scene = gpu.struct("Scene", {
  { "camera", "vec3" },
  { "detail_range", "float" },
  { "meshes", gpu.input(Mesh) },
})
local Detail = gpu.enum("Detail", { "hidden", "dot", "full" })

local project = gpu.elementwise({
  name = "project",
  args = { { "offset", "vec3" }, { "point", gpu.input("vec3") }, { "pixel", gpu.output("vec2") } },
  body = "vec3 seen = point + offset; pixel = seen.xy / seen.z;",
})

local collapse = gpu.elementwise({
  name = "collapse",
  args = { { "spot", "vec2" }, { "pixel", gpu.output("vec2") } },
  body = "pixel = spot;",
})

local OFF_SCREEN = 1000
local hide = gpu.elementwise({
  name = "hide",
  args = { { "pixel", gpu.output("vec2") } },
  constants = { OFF_SCREEN = { "float", OFF_SCREEN } },
  body = "pixel = vec2(OFF_SCREEN);",
})

-- Gives draw(scene), which fills in every mesh's `screen`, and the buffer of the details that it chose.
local function make_renderer(mesh_count)
  local commands = gpu.commands({ kernels = { project, collapse, hide }, capacity = mesh_count })
  local details = gpu.buffer(Detail, mesh_count)
  local cull = gpu.kernel({
    name = "cull",
    args = {
      { "commands", commands.type },
      { "scene", gpu.input(Scene) },
      { "details", gpu.output(Detail) },
    },
    over = "details",
    body = [[
      Mesh mesh = scene[0].meshes[id];
      vec3 offset = mesh.centre - scene[0].camera;
      uint threads = mesh.points.length();
      if (offset.z <= mesh.radius) {
        details[id] = Detail_hidden;
        encode_hide(commands, id, threads, mesh.screen);
      } else if (offset.z > scene[0].detail_range) {
        details[id] = Detail_dot;
        encode_collapse(commands, id, threads, offset.xy / offset.z, mesh.screen);
      } else {
        details[id] = Detail_full;
        encode_project(commands, id, threads, offset, mesh.points, mesh.screen);
      }
    ]],
  })
  local function draw(scene)
    cull(commands, scene, details)
    commands:execute()
  end
  return draw, details
end

if ... then return { Mesh = Mesh, Scene = Scene, make_renderer = make_renderer, off_screen = OFF_SCREEN } end

local function ring(corners, depth)
  local points = {}
  for i = 1, corners do
    local angle = 2 * math.pi * i / corners
    points[i] = { math.cos(angle), math.sin(angle), 0 }
  end
  local screen = gpu.buffer("vec2", corners)
  return { centre = { 2, 0, depth }, radius = 1, points = gpu.buffer("vec3", points), screen = screen }
end

local meshes = gpu.buffer(Mesh, { ring(3, 5), ring(40, 20), ring(500, 45), ring(6000, 80) })
local scene = gpu.buffer(Scene, { { camera = { 0, 0, 0 }, detail_range = 30, meshes = meshes } })
local draw, details = make_renderer(#meshes)
for depth = 0, 60, 20 do
  scene[1].camera.z = depth
  draw(scene)
  local chosen, x = table.concat(details:read(), " "), meshes[4].screen[1].x
  print(("camera at %2d: %-26s the last mesh starts at x = %.3f"):format(depth, chosen, x))
end
