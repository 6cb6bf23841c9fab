// What `cudaMemcpy` reaches from and to pinned memory, at the size of `src/bin/queues.rs`. The result is in GB/s.
#include <cstdlib>
#include <cstring>

#include "timing.hpp"

void check(cudaError_t error) {
  if (error) { std::printf("%s\n", cudaGetErrorString(error)); std::exit(1); }
}

int main() {
  const size_t bytes = size_t(256) << 20;
  void *host, *device;
  check(cudaMallocHost(&host, bytes));
  check(cudaMalloc(&device, bytes));
  std::memset(host, 1, bytes);
  double us = median_us(21, [&] { check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice)); });
  row("upload", "cudaMemcpy", us, bytes / us / 1e3);
  us = median_us(21, [&] { check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost)); });
  row("download", "cudaMemcpy", us, bytes / us / 1e3);
}
