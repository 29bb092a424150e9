// The peers of bandwidth.lua: cudaMemcpy within the device, and to and from pinned host memory.
#include "harness/peer.cuh"

#include <memory>

using Words = peer::Buffer<uint32_t>;

static double time_copy(void *target, const void *source, size_t bytes, size_t calls) {
  auto copy = [=] { peer::check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault)); };
  return peer::measure(peer::time_wall, copy, calls);
}

static double copy(const peer::Numbers &numbers) {
  size_t bytes = numbers.at(0), last = bytes / 4 - 1;
  Words source(bytes / 4), target(bytes / 4);
  peer::randomize(source);
  double seconds = time_copy(target.data, source.data, bytes, numbers.at(1));
  peer::verify(target.at(0) == source.at(0) && target.at(last) == source.at(last));
  return seconds;
}

template <bool upload> static double transfer(const peer::Numbers &numbers) {
  size_t bytes = numbers.at(0), last = bytes / 4 - 1;
  Words device(bytes / 4);
  peer::randomize(device);
  uint32_t wanted = device.at(last), *host;
  peer::check(cudaMallocHost(&host, bytes));
  std::unique_ptr<void, cudaError_t (*)(void *)> owner(host, cudaFreeHost);
  if (upload) {
    peer::check(cudaMemcpy(host, device.data, bytes, cudaMemcpyDefault));
    peer::check(cudaMemset(device.data, 0, bytes));
  }
  double seconds = upload ? time_copy(device.data, host, bytes, 1) : time_copy(host, device.data, bytes, 1);
  peer::verify(host[last] == wanted && device.at(last) == wanted);
  return seconds;
}

int main(int argc, char **argv) {
  return peer::serve(argc, argv, {{"copy", copy}, {"upload", transfer<true>}, {"download", transfer<false>}});
}
