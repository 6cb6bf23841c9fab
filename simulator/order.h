// The order in which blocks, warps and lanes take their turns.
#pragma once

#include <charconv>
#include <numeric>
#include <random>

#include "core.h"

namespace simulator {

class Order {
 public:
  static Order from_environment() {
    const std::string name = setting("SIMULATOR_ORDER", "forward");
    if (name == "forward") return Order(Way::Forward, 0);
    if (name == "reverse") return Order(Way::Reverse, 0);
    if (name == "shuffled") return Order(Way::Shuffled, 0);
    const std::string prefix = "shuffled:";
    if (name.rfind(prefix, 0) == 0) {
      uint32_t seed;
      const auto [end, error] = std::from_chars(name.data() + prefix.size(), name.data() + name.size(), seed);
      if (error == std::errc() && *end == 0) return Order(Way::Shuffled, seed);
    }
    fail("SIMULATOR_ORDER is `%s`; write forward, reverse, shuffled or shuffled:SEED", name.c_str());
  }

  // Visits each number below `count`. A stride coprime to it permutes a grid of any size without a table.
  template <class Visit>
  void each(unsigned count, Visit visit) {
    uint64_t next = 0, stride = 1;
    if (way == Way::Reverse) next = stride = count - 1;
    if (way == Way::Shuffled) {
      next = random() % count;
      do stride = random() % count;
      while (std::gcd(stride, count) != 1);
    }
    for (unsigned left = count; left > 0; --left) {
      visit(unsigned(next));
      next += stride;
      if (next >= count) next -= count;
    }
  }

 private:
  enum class Way { Forward, Reverse, Shuffled };

  Order(Way way, uint32_t seed) : way(way), random(seed + 1) {}

  Way way;
  std::minstd_rand random;
};

}  // namespace simulator
