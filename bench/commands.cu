// The peer of commands.lua: the same one-group commands, each as a CUDA launch.
#include "harness/peer.cuh"

template <uint32_t factor> static __global__ void affine(uint32_t *x, uint32_t amount) {
  x[threadIdx.x] = x[threadIdx.x] * factor + amount;
}

static void launch(uint32_t command, uint32_t *x, size_t group) {
  switch (command % 4) {
  case 0: affine<3><<<1, group>>>(x, command); break;
  case 1: affine<5><<<1, group>>>(x, command); break;
  case 2: affine<7><<<1, group>>>(x, command); break;
  default: affine<9><<<1, group>>>(x, command);
  }
}

static double launches(const peer::Numbers &numbers) {
  size_t count = numbers.at(0), group = numbers.at(1);
  peer::Buffer<uint32_t> start(count * group), values(count * group);
  peer::randomize(start);
  auto launch_all = [&] {
    for (uint32_t command = 0; command < count; command++)
      launch(command, values.data + command * group, group);
  };
  double seconds = peer::measure(peer::time_wall, launch_all, 1, [&] { peer::randomize(values); });
  for (uint32_t command = 0; command < count; command += 997) {
    size_t i = command * group + command % group;
    peer::verify(values.at(i) == start.at(i) * (2 * (command % 4) + 3) + command);
  }
  return seconds;
}

int main(int argc, char **argv) {
  return peer::serve(argc, argv, {{"launches", launches}});
}
