// The stand-in for libamdhip64. The real header declares each function and lays out the device's properties.
// All work is done at once.

#include "hip_release.h"

#include <hip/hip_runtime_api.h>

#include <cstring>

#include "core.h"

using namespace simulator;

namespace {

hipError_t check(bool valid, hipError_t error = hipErrorInvalidValue) { return valid ? hipSuccess : error; }
hipError_t check_handle(bool valid) { return check(valid, hipErrorInvalidHandle); }

bool on_device(const void* start, size_t bytes) { return bytes == 0 || is_allocated(Kind::DeviceMemory, start, bytes); }

hipError_t copy(void* to, const void* from, size_t bytes, hipStream_t stream, bool valid) {
  if (!valid || !is_stream(stream)) return hipErrorInvalidValue;
  return memmove(to, from, bytes), hipSuccess;
}

}  // namespace

const char* hipGetErrorString(hipError_t) { return "the simulator refused the call"; }

const char* hipGetErrorName(hipError_t error) {
  switch (error) {
#define NAME(error) case error: return #error
    NAME(hipErrorInvalidDevice);
    NAME(hipErrorInvalidHandle);
    NAME(hipErrorInvalidImage);
    NAME(hipErrorInvalidValue);
    NAME(hipErrorNotFound);
    NAME(hipErrorOutOfMemory);
    default: return "hipErrorUnknown";
  }
}

hipError_t hipInit(unsigned flags) { return check(flags == 0); }
hipError_t hipGetDeviceCount(int* count) { return *count = 1, hipSuccess; }
hipError_t hipSetDevice(int device) { return check(device == 0, hipErrorInvalidDevice); }
hipError_t hipDeviceSynchronize() { return hipSuccess; }

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  // A field read from the wrong place is then absurd.
  memset(properties, POISON, sizeof *properties);
  strcpy(properties->name, MODEL);
  strcpy(properties->gcnArchName, hip_architecture().c_str());
  properties->totalGlobalMem = MEMORY_BYTES;
  properties->sharedMemPerBlock = SHARED_BYTES;
  properties->warpSize = hip_warp();
  properties->multiProcessorCount = MULTIPROCESSORS;
  properties->maxThreadsPerBlock = properties->maxThreadsPerMultiProcessor = MAX_THREADS;
  return check(device == 0, hipErrorInvalidDevice);
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  Kernel* kernel = load(image);
  if (kernel) *module = static_cast<hipModule_t>(create(Kind::Module, kernel));
  return check(kernel, hipErrorInvalidImage);
}

hipError_t hipModuleUnload(hipModule_t module) { return check_handle(destroy(Kind::Module, module)); }

// A function's handle is its module's.
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  Kernel* kernel = kernel_of(module);
  *function = reinterpret_cast<hipFunction_t>(module);
  return kernel ? check(kernel->select(name), hipErrorNotFound) : check_handle(false);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                                 unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 hipStream_t stream, void** arguments, void** extra) {
  const Kernel* kernel = kernel_of(function);
  if (!kernel || !is_stream(stream)) return check_handle(false);
  const bool flat = grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1;
  // Unlike CUDA, HIP counts a grid's threads in 32 bits.
  const bool fits = uint64_t(blocks) * threads <= UINT32_MAX;
  return check(flat && fits && !extra && launch(*kernel, {blocks, threads, shared_bytes, hip_warp(), arguments}));
}

hipError_t hipMalloc(void** memory, size_t bytes) {
  if (bytes == 0) return *memory = nullptr, hipSuccess;
  return check(*memory = allocate(Kind::DeviceMemory, bytes), hipErrorOutOfMemory);
}

hipError_t hipHostMalloc(void** memory, size_t bytes, unsigned flags) {
  // Only with both may the host watch what a running kernel writes.
  if (flags != hipHostMallocDefault && flags != (hipHostMallocMapped | hipHostMallocCoherent)) return hipErrorInvalidValue;
  return check(*memory = allocate(Kind::HostMemory, bytes), hipErrorOutOfMemory);
}

hipError_t hipHostGetDevicePointer(void** address, void* memory, unsigned flags) {
  return *address = memory, check(flags == 0 && is_allocated(Kind::HostMemory, memory, 1));
}

hipError_t hipFree(void* memory) {
  if (memory) release(Kind::DeviceMemory, memory);
  return hipSuccess;
}

hipError_t hipHostFree(void* memory) { return release(Kind::HostMemory, memory), hipSuccess; }

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t bytes, hipStream_t stream) {
  if (!on_device(to, bytes) || !is_stream(stream)) return hipErrorInvalidValue;
  return memset(to, value, bytes), hipSuccess;
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return copy(to, from, bytes, stream, on_device(to, bytes) && on_device(from, bytes));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, CONST_SINCE_7 void* from, size_t bytes, hipStream_t stream) {
  return copy(to, from, bytes, stream, on_device(to, bytes));
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return copy(to, from, bytes, stream, on_device(from, bytes));
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  *stream = static_cast<hipStream_t>(create(Kind::Stream));
  return check(flags == hipStreamNonBlocking);
}

hipError_t hipStreamDestroy(hipStream_t stream) { return check_handle(destroy(Kind::Stream, stream)); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return check_handle(is_stream(stream)); }
hipError_t hipStreamQuery(hipStream_t stream) { return check_handle(is_stream(stream)); }

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return flags == 0 ? check_handle(is_stream(stream) && is_live(Kind::Event, event)) : check(false);
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  *event = static_cast<hipEvent_t>(create(Kind::Event));
  return check(flags == hipEventDefault || flags == hipEventDisableTiming);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return hipStreamWaitEvent(stream, event, 0); }
hipError_t hipEventDestroy(hipEvent_t event) { return check_handle(destroy(Kind::Event, event)); }
hipError_t hipEventSynchronize(hipEvent_t event) { return check_handle(is_live(Kind::Event, event)); }
hipError_t hipEventQuery(hipEvent_t event) { return hipEventSynchronize(event); }
hipError_t hipEventElapsedTime(float*, hipEvent_t, hipEvent_t) { return hipErrorNotSupported; }

// There is one GPU.
hipError_t hipDeviceCanAccessPeer(int*, int, int) { return hipErrorInvalidDevice; }
hipError_t hipDeviceEnablePeerAccess(int, unsigned) { return hipErrorInvalidDevice; }
hipError_t hipMemcpyPeerAsync(void*, int, const void*, int, size_t, hipStream_t) { return hipErrorInvalidDevice; }
