// A Kokkos Tools connector that prints what it hears, and aborts on whatever would break the real ones.
// It stands in for the NVTX and ROCTx libraries too.
#include <assert.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct { char name[64]; } Space;
typedef struct { void (*fence)(uint32_t); void *reserved[31]; } Actions;

static enum { NEW, RUNNING, ENDED } stage;
static atomic_int is_busy;
static int depth;
static uint64_t handle;
static Actions actions;

#define SAY(format, ...) dprintf(2, "\ntool: " format "\n", ##__VA_ARGS__)

static void enter(const char *name) {
  assert(stage == RUNNING && *name && !atomic_exchange(&is_busy, 1));
  sched_yield();
}
static void leave(void) { assert(atomic_exchange(&is_busy, 0)); }

static const char *known(const Space *space) {
  const char *names[] = {"Host", "Cuda", "CudaHostPinned", "HIP", "HIPHostPinned", "SYCLDeviceUSM", "SYCLHostUSM"};
  for (int i = 0; i < 7; i++)
    if (!strcmp(space->name, names[i])) return names[i];
  abort();
}

// What a C++ compiler calls for a `thread_local`. Caliper is gone once the main thread's has been destroyed.
int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern void *__dso_handle;
static void destroy(void *unused) {
  if (syscall(SYS_gettid) == getpid()) assert(stage == ENDED), SAY("destroyed");
}

void kokkosp_init_library(int sequence, uint64_t version, uint32_t devices, void *info) {
  assert(stage == NEW);
  stage = RUNNING;
  __cxa_thread_atexit_impl(destroy, NULL, &__dso_handle);
  SAY("init %d %lu", sequence, version);
}
void kokkosp_request_tool_settings(uint32_t count, _Bool *needs_fences) {
  assert(*needs_fences);
  *needs_fences = !getenv("CONNECTOR_FENCES_FOR_ITSELF");
}
void kokkosp_provide_tool_programming_interface(uint32_t count, Actions given) { actions = given; }
void kokkosp_parse_args(int count, char **words) {
  assert(!words[count]);
  for (int i = 0; i < count; i++) SAY("argument %s", words[i]);
}
void kokkosp_finalize_library(void) {
  enter("finalize");
  assert(depth == 0);
  stage = ENDED;
  SAY("finalize");
}

#define PAIR(name, kind)                                                          \
  void kokkosp_begin_##name(const char *label, uint32_t device, uint64_t *out) { \
    enter(label);                                                                 \
    if (getenv("CONNECTOR_FENCES_FOR_ITSELF")) actions.fence(device);             \
    *out = ++handle;                                                              \
    SAY(kind " %s", label);                                                       \
    if (getenv("CONNECTOR_TELLS_WHERE")) SAY("on type %u", device >> 24);         \
  }                                                                               \
  void kokkosp_end_##name(uint64_t given) { assert(given == handle), leave(); }
PAIR(parallel_for, "for")
PAIR(parallel_reduce, "reduce")
PAIR(parallel_scan, "scan")
PAIR(fence, "wait")

void kokkosp_push_profile_region(const char *label) { enter(label), depth++, SAY("push %s", label), leave(); }
void kokkosp_pop_profile_region(void) { enter("pop"), assert(depth-- > 0), SAY("pop"), leave(); }

void kokkosp_allocate_data(Space space, const char *label, const void *first, uint64_t bytes) {
  enter(label), known(&space), SAY("allocate %s %lu", label, bytes);
  if (getenv("CONNECTOR_TELLS_WHERE")) SAY("%s is in %s", label, space.name);
  leave();
}
void kokkosp_deallocate_data(Space space, const char *label, const void *first, uint64_t bytes) {
  enter(label), known(&space), SAY("free %s %lu", label, bytes), leave();
}
void kokkosp_begin_deep_copy(Space to, const char *target, const void *at, Space from, const char *source,
                             const void *first, uint64_t bytes) {
  enter(target), known(&to), known(&from), SAY("copy %s to %s %lu", source, target, bytes);
}
void kokkosp_end_deep_copy(void) { leave(); }

#define RANGES(vendor)                                                                             \
  static _Thread_local int vendor##_depth;                                                         \
  int vendor##RangePushA(const char *label) { return SAY(#vendor " %d %s", vendor##_depth++, label); } \
  int vendor##RangePop(void) { return assert(vendor##_depth > 0), --vendor##_depth; }
RANGES(nvtx)
RANGES(roctx)
