// Runs a launch, with lanes as far out of step as the rules allow, so that a missing barrier changes the result.

#include <algorithm>
#include <cstring>
#include <mutex>

#include "core.h"
#include "fiber.h"
#include "lane.h"
#include "order.h"

// Poison after the dynamic shared memory, which must still be there when a block ends.
constexpr unsigned RED_ZONE = 256;

simulator::Index threadIdx, blockIdx, blockDim, gridDim;
unsigned simulator_warp;
alignas(16) thread_local unsigned char on_chip[simulator::SHARED_BYTES + RED_ZONE];

namespace simulator {
namespace {

struct Lane {
  Fiber fiber;
  Stop stop;
  unsigned line, value, operand;
  uint64_t mask, result;
};

std::mutex device;
const Kernel* kernel;
Launch running;
Lane lanes[MAX_THREADS];

void run_lane() {
  kernel->run_lane(running.arguments);
  simulator_meet(Stop::End, 0, 0, 0, 0);
}

std::string describe(const Lane& lane) {
  const char* names[] = {"shuffle", "shuffle", "shuffle", "ballot", "barrier", "barrier"};
  const std::string thread = "thread " + std::to_string(&lane - lanes);
  if (lane.stop == Stop::End) return thread + " has returned";
  return thread + " waits at the " + names[int(lane.stop)] + " on line " + std::to_string(lane.line);
}

Stop common_stop(const Lane* group, unsigned count) {
  for (const Lane* lane = group; lane < group + count; ++lane) {
    if (lane->stop == group->stop && lane->line == group->line) continue;
    fail("divergence in block %u of %s: %s, but %s", blockIdx.x, kernel->name.c_str(), describe(*group).c_str(),
         describe(*lane).c_str());
  }
  return group->stop;
}

void ballot(Lane* warp, unsigned count, uint64_t group) {
  uint64_t votes = 0;
  for (unsigned lane = 0; lane < count; ++lane) votes |= uint64_t(warp[lane].value != 0) << lane;
  for (unsigned lane = 0; lane < count; ++lane) {
    if (group >> lane & 1) warp[lane].result = votes & group;
  }
}

// Among `count` neighbours, in a group that would have `width` if the warp were whole.
void shuffle(Lane* group, unsigned count, unsigned width) {
  for (unsigned lane = 0; lane < count; ++lane) {
    const unsigned operand = group[lane].operand;
    unsigned from = operand & (width - 1);
    if (group->stop == Stop::ShuffleUp) from = operand <= lane ? lane - operand : lane;
    if (group->stop == Stop::ShuffleDown) from = operand < width - lane ? lane + operand : lane;
    // A partial warp's missing lanes hold anything.
    group[lane].result = from < count ? group[from].value : POISON * 0x01010101u;
  }
}

// Completes each collective at which all its lanes wait, and gives those lanes. `masked` chooses the kind.
uint64_t complete(Lane* warp, unsigned count, bool masked) {
  uint64_t released = 0;
  for (unsigned first = 0; first < count; ++first) {
    const Lane& leader = warp[first];
    if (released >> first & 1 || leader.stop >= Stop::Barrier || (leader.mask != 0) != masked) continue;
    uint64_t present = 0;
    for (unsigned lane = first; lane < count; ++lane) {
      present |= uint64_t(warp[lane].stop == leader.stop && warp[lane].line == leader.line && warp[lane].mask == leader.mask) << lane;
    }
    if (masked && present != (leader.mask & ~0ull >> (64 - count))) continue;
    if (leader.stop == Stop::Ballot) {
      ballot(warp, count, present);
    } else {
      shuffle(warp + first, __builtin_popcountll(present), std::min<unsigned>(__builtin_popcountll(leader.mask), running.warp));
    }
    released |= present;
  }
  return released;
}

// Runs one warp to its next barrier, or its end.
void run_warp(unsigned first, Order& order) {
  const unsigned count = std::min(running.warp, running.threads - first);
  for (uint64_t ready = ~0ull; ready != 0;) {
    order.each(count, [&](unsigned lane) {
      threadIdx.x = first + lane;
      if (ready >> lane & 1) lanes[first + lane].fiber.resume();
    });
    ready = complete(lanes + first, count, true);
    if (ready == 0) ready = complete(lanes + first, count, false);
  }
  if (common_stop(lanes + first, count) < Stop::Barrier) {
    fail("divergence in block %u of %s: the masks of a warp's lanes disagree", blockIdx.x, kernel->name.c_str());
  }
}

void run_fibers(Order& order) {
  Lane* const end = lanes + running.threads;
  std::for_each(lanes, end, [](Lane& lane) { lane.fiber.start(run_lane); });
  const unsigned warps = (running.threads + running.warp - 1) / running.warp;
  for (;;) {
    order.each(warps, [&](unsigned warp) { run_warp(warp * running.warp, order); });
    if (common_stop(lanes, running.threads) == Stop::End) return;
    const bool any = std::any_of(lanes, end, [](const Lane& lane) { return lane.value != 0; });
    std::for_each(lanes, end, [&](Lane& lane) { lane.result = any; });
  }
}

void run_block(void* static_shared, Order& order) {
  if (static_shared) memset(static_shared, POISON, kernel->static_shared_bytes);
  memset(on_chip, POISON, running.shared_bytes + RED_ZONE);
  if (kernel->has_collectives) {
    run_fibers(order);
  } else {
    order.each(running.threads, [](unsigned thread) {
      threadIdx.x = thread;
      kernel->run_lane(running.arguments);
    });
  }
  const unsigned char* red_zone = on_chip + running.shared_bytes;
  if (std::count(red_zone, red_zone + RED_ZONE, POISON) != RED_ZONE) {
    fail("%s wrote past its %u bytes of dynamic shared memory", kernel->name.c_str(), running.shared_bytes);
  }
}

}  // namespace

bool launch(const Kernel& launched, const Launch& launch) {
  if (launch.blocks == 0 || launch.blocks > INT32_MAX) return false;
  if (launch.threads == 0 || launch.threads > std::min<unsigned>(launched.max_threads, MAX_THREADS)) return false;
  if (launched.static_shared_bytes + launch.shared_bytes > SHARED_BYTES) return false;

  // Each launch starts from the seed, so a failure repeats whatever other threads have launched.
  static const Order seeded = Order::from_environment();
  Order order = seeded;
  const std::lock_guard lock(device);
  kernel = &launched;
  running = launch;
  simulator_warp = launch.warp;
  gridDim = {launch.blocks, 1, 1};
  blockDim = {launch.threads, 1, 1};
  void* const static_shared = launched.static_shared();
  order.each(launch.blocks, [&](unsigned block) {
    blockIdx.x = block;
    run_block(static_shared, order);
  });
  return true;
}

}  // namespace simulator

unsigned long long simulator_meet(simulator::Stop stop, unsigned line, unsigned long long mask, unsigned value,
                                  unsigned operand) {
  simulator::Lane& lane = simulator::lanes[threadIdx.x];
  lane.stop = stop;
  lane.line = line;
  lane.mask = mask;
  lane.value = value;
  lane.operand = operand;
  lane.fiber.yield();
  return lane.result;
}
