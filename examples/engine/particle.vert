#version 450
layout(location = 0) in vec2 pos;
layout(location = 1) in vec2 vel;
layout(location = 0) out vec3 light;

void main() {
  gl_Position = vec4(pos, 0, 1);
  gl_PointSize = 1;
  light = 0.3 * mix(vec3(0.2, 0.4, 1), vec3(1, 0.6, 0.2), smoothstep(0.5, 1.2, length(vel)));
}
