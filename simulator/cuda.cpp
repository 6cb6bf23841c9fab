// The stand-in for libcuda. The real header declares each function and adds its `_v2`. All work is done at once.

#include <cuda.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core.h"

using namespace simulator;

namespace {

constexpr int WARP = 32, SHARED_BYTES_WITHOUT_OPT_IN = 48 << 10;

const CUcontext PRIMARY = reinterpret_cast<CUcontext>(0xc0);
std::atomic<bool> started;
thread_local CUcontext current;

// The status of a call that needs a context.
CUresult check(bool valid, CUresult error = CUDA_ERROR_INVALID_VALUE) {
  return !current ? CUDA_ERROR_INVALID_CONTEXT : valid ? CUDA_SUCCESS : error;
}

CUresult check_handle(bool valid) { return check(valid, CUDA_ERROR_INVALID_HANDLE); }

CUresult check_device(CUdevice device) {
  return !started ? CUDA_ERROR_NOT_INITIALIZED : device == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

void* pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

bool on_device(CUdeviceptr address, size_t bytes) {
  return bytes == 0 || is_allocated(Kind::DeviceMemory, pointer(address), bytes);
}

CUresult copy(void* to, const void* from, size_t bytes, CUstream stream, bool valid) {
  if (const CUresult error = check(valid && is_stream(stream))) return error;
  return memmove(to, from, bytes), CUDA_SUCCESS;
}

}  // namespace

CUresult cuInit(unsigned flags) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible && !*visible) return CUDA_ERROR_NO_DEVICE;
  return flags != 0 ? CUDA_ERROR_INVALID_VALUE : (started = true, CUDA_SUCCESS);
}
CUresult cuDriverGetVersion(int* version) { return *version = 13000, CUDA_SUCCESS; }

CUresult cuGetErrorString(CUresult, const char** text) {
  return *text = "the simulator refused the call", CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  switch (error) {
#define NAME(error) case error: return *name = #error, CUDA_SUCCESS
    NAME(CUDA_ERROR_INVALID_CONTEXT);
    NAME(CUDA_ERROR_INVALID_DEVICE);
    NAME(CUDA_ERROR_INVALID_HANDLE);
    NAME(CUDA_ERROR_INVALID_IMAGE);
    NAME(CUDA_ERROR_INVALID_VALUE);
    NAME(CUDA_ERROR_NOT_FOUND);
    NAME(CUDA_ERROR_NOT_INITIALIZED);
    NAME(CUDA_ERROR_OUT_OF_MEMORY);
    default: return *name = nullptr, CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDeviceGetCount(int* count) { return *count = 1, check_device(0); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return *device = ordinal, check_device(ordinal); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) { return *bytes = MEMORY_BYTES, check_device(device); }

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return snprintf(name, size, "%s", MODEL), check_device(device);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *value = WARP; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = MULTIPROCESSORS; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = MAX_THREADS; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: *value = MAX_THREADS; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: *value = SHARED_BYTES_WITHOUT_OPT_IN; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = SHARED_BYTES; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = CUDA_CAPABILITY / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = CUDA_CAPABILITY % 10; break;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
  return check_device(device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return *context = PRIMARY, check_device(device);
}

CUresult cuCtxSetCurrent(CUcontext context) { return current = context == PRIMARY ? context : nullptr, check(true); }
CUresult cuCtxSynchronize() { return check(true); }

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  Kernel* kernel = load(image);
  if (kernel) *module = static_cast<CUmodule>(create(Kind::Module, kernel));
  return check(kernel, CUDA_ERROR_INVALID_IMAGE);
}

CUresult cuModuleUnload(CUmodule module) { return check_handle(destroy(Kind::Module, module)); }

// A function's handle is its module's.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  Kernel* kernel = kernel_of(module);
  *function = reinterpret_cast<CUfunction>(module);
  return kernel ? check(kernel->select(name), CUDA_ERROR_NOT_FOUND) : check_handle(false);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  Kernel* kernel = kernel_of(function);
  if (!kernel) return check_handle(false);
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0) return check(false);
  kernel->dynamic_shared_limit = value;
  return check(kernel->static_shared_bytes + value <= SHARED_BYTES);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                        void** extra) {
  const Kernel* kernel = kernel_of(function);
  if (const CUresult error = check_handle(kernel && is_stream(stream))) return error;
  const bool flat = grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1;
  const bool fits = kernel->dynamic_shared_limit
                        ? shared_bytes <= *kernel->dynamic_shared_limit
                        : kernel->static_shared_bytes + shared_bytes <= SHARED_BYTES_WITHOUT_OPT_IN;
  return check(flat && fits && !extra && launch(*kernel, {blocks, threads, shared_bytes, WARP, arguments}));
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  if (const CUresult error = check(bytes != 0)) return error;
  *address = reinterpret_cast<CUdeviceptr>(allocate(Kind::DeviceMemory, bytes));
  return check(*address, CUDA_ERROR_OUT_OF_MEMORY);
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) {
  if (const CUresult error = check(flags == 0 || flags == CU_MEMHOSTALLOC_DEVICEMAP)) return error;
  return check(*memory = allocate(Kind::HostMemory, bytes), CUDA_ERROR_OUT_OF_MEMORY);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned flags) {
  *address = reinterpret_cast<CUdeviceptr>(memory);
  return check(flags == 0 && is_allocated(Kind::HostMemory, memory, 1));
}

CUresult cuMemFree(CUdeviceptr address) { return release(Kind::DeviceMemory, pointer(address)), check(true); }
CUresult cuMemFreeHost(void* memory) { return release(Kind::HostMemory, memory), check(true); }

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  if (const CUresult error = check(on_device(to, bytes) && is_stream(stream))) return error;
  return memset(pointer(to), value, bytes), CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(pointer(to), pointer(from), bytes, stream, on_device(to, bytes) && on_device(from, bytes));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy(pointer(to), from, bytes, stream, on_device(to, bytes));
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(to, pointer(from), bytes, stream, on_device(from, bytes));
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  *stream = static_cast<CUstream>(create(Kind::Stream));
  return check(flags == CU_STREAM_NON_BLOCKING);
}

CUresult cuStreamDestroy(CUstream stream) { return check_handle(destroy(Kind::Stream, stream)); }
CUresult cuStreamSynchronize(CUstream stream) { return check_handle(is_stream(stream)); }
CUresult cuStreamQuery(CUstream stream) { return check_handle(is_stream(stream)); }

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return flags == 0 ? check_handle(is_stream(stream) && is_live(Kind::Event, event)) : check(false);
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  *event = static_cast<CUevent>(create(Kind::Event));
  return check(flags == CU_EVENT_DEFAULT || flags == CU_EVENT_DISABLE_TIMING);
}

CUresult cuEventRecord(CUevent event, CUstream stream) { return cuStreamWaitEvent(stream, event, 0); }
CUresult cuEventDestroy(CUevent event) { return check_handle(destroy(Kind::Event, event)); }
CUresult cuEventSynchronize(CUevent event) { return check_handle(is_live(Kind::Event, event)); }
CUresult cuEventQuery(CUevent event) { return cuEventSynchronize(event); }

// parloom asks for the first version, which older drivers have too.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float*, CUevent, CUevent);
CUresult cuEventElapsedTime(float*, CUevent, CUevent) { return CUDA_ERROR_NOT_SUPPORTED; }

// There is one GPU.
CUresult cuDeviceCanAccessPeer(int*, CUdevice, CUdevice) { return CUDA_ERROR_INVALID_DEVICE; }
CUresult cuCtxEnablePeerAccess(CUcontext, unsigned) { return CUDA_ERROR_INVALID_CONTEXT; }
CUresult cuMemcpyPeerAsync(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t, CUstream) {
  return CUDA_ERROR_INVALID_CONTEXT;
}
