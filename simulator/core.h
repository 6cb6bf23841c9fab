// The simulated GPU, which the stand-ins for both vendors' libraries share. Any thread may call it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace simulator {

constexpr const char* MODEL = "parloom lane simulator";
// Small, so that grid-stride loops take several trips at the sizes that tests use.
constexpr int MULTIPROCESSORS = 4, MAX_THREADS = 1024, SHARED_BYTES = 64 << 10;
constexpr size_t MEMORY_BYTES = size_t(8) << 30;
// Older than any that NVRTC supports, so the kernel cache holds no real code for it.
constexpr int CUDA_CAPABILITY = 10;

// Repeated, it is huge as any integer or float. A NaN would vanish in `fmin` and `fmax` alike.
constexpr unsigned char POISON = 0xfe;

// settings.cpp

[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

// An environment variable, or `fallback` if it is unset or empty.
std::string setting(const char* name, const char* fallback);

unsigned hip_warp();

// No real GPU has this name, so the kernel cache holds no real code for it.
inline std::string hip_architecture() { return "gfx00" + std::to_string(hip_warp()); }

// compiler.cpp

enum class Language { Cuda, Hip };

struct Program {
  std::string source, log, code;

  bool compile(Language language);
};

// Changes with anything that changes compiled code. Reported as a version, it keeps stale code out of the kernel cache.
int fingerprint();

// A private folder, removed with what it holds.
struct Folder {
  std::string path;

  Folder();
  Folder(const Folder&) = delete;
  ~Folder();
  std::string write(const char* name, const std::string& bytes) const;
};

// plant.cpp

// The source with the bug that SIMULATOR_PLANT names, if any.
std::string plant(std::string source);

// module.cpp

// A module, which holds one kernel.
struct Kernel {
  void* library;
  std::string name;
  void (*run_lane)(void** arguments);
  unsigned max_threads;
  bool has_collectives;
  size_t static_shared_bytes;
  // CUDA's opt-in.
  std::optional<size_t> dynamic_shared_limit;

  // Whether the kernel has this name.
  bool select(const char* entry);
  // The calling thread's copy of the `__shared__` variables.
  void* static_shared() const;
};

// Gives null if the image is not a compiled program.
Kernel* load(const void* image);
void unload(Kernel* kernel);

// scheduler.cpp

struct Launch {
  unsigned blocks, threads, shared_bytes, warp;
  void** arguments;
};

// Runs the kernel to its end. Gives false if a GPU would refuse the launch.
bool launch(const Kernel& kernel, const Launch& launch);

// resources.cpp

enum class Kind { DeviceMemory, HostMemory, Stream, Event, Module };

// Gives null if the memory is used up.
void* allocate(Kind kind, size_t bytes);
void release(Kind kind, void* memory);
// Whether the range lies inside one allocation.
bool is_allocated(Kind kind, const void* start, size_t bytes);

// Handles are never reused, so a stale one is always noticed.
void* create(Kind kind, Kernel* kernel = nullptr);
bool destroy(Kind kind, const void* handle);
bool is_live(Kind kind, const void* handle);
// Gives null unless the handle is a live module's.
Kernel* kernel_of(const void* module);

// Null is the default stream.
inline bool is_stream(const void* handle) { return !handle || is_live(Kind::Stream, handle); }

}  // namespace simulator
