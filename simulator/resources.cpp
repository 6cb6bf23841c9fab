// Keeps account of memory and handles, so that a driver's misuse of either is an error as it is on a GPU.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "core.h"

namespace simulator {
namespace {

// Poison on both sides of an allocation. It is also the alignment that both vendors promise.
constexpr size_t RED_ZONE = 256;

struct Resource {
  Kind kind;
  size_t bytes;
  int gpu;
  std::shared_ptr<void> object;

  bool is(Kind wanted, int on) const { return kind == wanted && (on == ANY_GPU || on == gpu); }
};

using Table = std::map<uintptr_t, Resource>;

std::mutex mutex;
// Never destroyed: other threads may still call while the process exits.
Table &allocations = *new Table, &handles = *new Table;
size_t bytes_in_use = 0;
uintptr_t last_handle = 0x1000;

Resource* find(Table& table, Kind kind, const void* key, int gpu = current_gpu) {
  const auto found = table.find(uintptr_t(key));
  return found != table.end() && found->second.is(kind, gpu) ? &found->second : nullptr;
}

bool is_intact(const unsigned char* red_zone) { return std::count(red_zone, red_zone + RED_ZONE, POISON) == RED_ZONE; }

}  // namespace

thread_local int current_gpu = 0;

void* allocate(Kind kind, size_t bytes) {
  const std::lock_guard lock(mutex);
  if (bytes > MEMORY_BYTES - bytes_in_use) return nullptr;
  void* padded;
  if (posix_memalign(&padded, RED_ZONE, bytes + 2 * RED_ZONE) != 0) return nullptr;
  memset(padded, POISON, bytes + 2 * RED_ZONE);
  void* memory = static_cast<char*>(padded) + RED_ZONE;
  allocations[uintptr_t(memory)] = {kind, bytes, current_gpu, nullptr};
  bytes_in_use += bytes;
  return memory;
}

void release(Kind kind, void* memory) {
  // Both vendors wait for the GPU before they free its memory.
  if (kind == Kind::DeviceMemory) finish_all();
  const std::lock_guard lock(mutex);
  const Resource* found = find(allocations, kind, memory);
  // Callers cannot act on a failure to free, so an error code would go unseen.
  if (!found) fail("%p was freed, but is not a live allocation of that kind", memory);
  auto* start = static_cast<unsigned char*>(memory);
  if (!is_intact(start - RED_ZONE) || !is_intact(start + found->bytes)) {
    fail("something wrote just outside an allocation of %zu bytes", found->bytes);
  }
  bytes_in_use -= found->bytes;
  allocations.erase(uintptr_t(memory));
  free(start - RED_ZONE);
}

bool is_allocated(Kind kind, const void* start, size_t bytes, int gpu) {
  const std::lock_guard lock(mutex);
  const auto after = allocations.upper_bound(uintptr_t(start));
  if (after == allocations.begin()) return false;
  const auto& [base, found] = *std::prev(after);
  return found.is(kind, gpu) && bytes <= found.bytes && uintptr_t(start) - base <= found.bytes - bytes;
}

void* create(Kind kind, std::shared_ptr<void> object) {
  const std::lock_guard lock(mutex);
  handles[++last_handle] = {kind, 0, current_gpu, std::move(object)};
  return reinterpret_cast<void*>(last_handle);
}

bool destroy(Kind kind, const void* handle) {
  const std::lock_guard lock(mutex);
  return find(handles, kind, handle) && handles.erase(uintptr_t(handle));
}

std::shared_ptr<void> look_up(Kind kind, const void* handle, int gpu) {
  const std::lock_guard lock(mutex);
  const Resource* found = find(handles, kind, handle, gpu);
  return found ? found->object : nullptr;
}

}  // namespace simulator
