// The peer of the replay rows of calls.lua: a CUDA graph of the same dependent launches.
#include "harness/peer.cuh"

static __global__ void step(uint32_t *values) {
  values[threadIdx.x] += 1;
}

static cudaGraphExec_t capture(uint32_t *values, size_t elements, size_t launches) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  peer::check(cudaStreamCreate(&stream));
  peer::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (size_t launch = 0; launch < launches; launch++) step<<<1, elements, 0, stream>>>(values);
  peer::check(cudaStreamEndCapture(stream, &graph));
  peer::check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  peer::check(cudaGraphDestroy(graph));
  peer::check(cudaStreamDestroy(stream));
  return ready;
}

template <double (*time_batch)(const peer::Work &)> static double replay(const peer::Numbers &numbers) {
  size_t elements = numbers.at(0), launches = numbers.at(1), last = elements - 1;
  peer::Buffer<uint32_t> values(elements);
  cudaGraphExec_t graph = capture(values.data, elements, launches);
  uint32_t before = 0;
  auto prepare = [&] {
    peer::randomize(values);
    before = values.at(last);
  };
  double seconds = peer::measure(
      time_batch, [&] { peer::check(cudaGraphLaunch(graph, nullptr)); }, 1, prepare);
  peer::verify(values.at(last) == uint32_t(before + launches));
  peer::check(cudaGraphExecDestroy(graph));
  return seconds;
}

int main(int argc, char **argv) {
  return peer::serve(argc, argv,
                     {{"graph_host", replay<peer::time_host>}, {"graph_wall", replay<peer::time_wall>}});
}
