// Hash maps and normal draws as a Kokkos user writes them. `small` as the argument picks the CPU sizes.
#include <Kokkos_Core.hpp>
#include <Kokkos_Random.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <string>

#include "timing.hpp"

namespace peer {
using namespace Kokkos;
constexpr int repeats = 11;

KOKKOS_INLINE_FUNCTION uint32_t scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  return x ^ (x >> 16);
}

void sized_row(std::string kernel, int n, const char* variant, double us, double result) {
  row((kernel + "_" + std::to_string(n)).c_str(), variant, us, result);
}

// The map is emptied before the clock starts, and its size is counted after it stops. A refused key gives -1.
template <class Map, class Insert>
void time_inserts(const char* kernel, int n, const char* variant, Map& map, Insert insert) {
  const double us = median_us(repeats, [&] { map.clear(); fence(); }, [&] { parallel_for(n, insert); fence(); });
  sized_row(kernel, n, variant, us, map.failed_insert() ? -1.0 : map.size());
}

// Each map is told to expect `room` times as many keys as it gets.
void maps(int n, int room, const char* variant) {
  UnorderedMap<uint32_t, uint32_t> narrow(room * n);
  time_inserts("map_insert_u32", n, variant, narrow, KOKKOS_LAMBDA(int i) { narrow.insert(scramble(i), i); });

  long found = 0;
  auto find = KOKKOS_LAMBDA(int i, long& count) {
    const auto at = narrow.find(scramble(2 * i));
    count += narrow.valid_at(at) && narrow.value_at(at) == 2u * i;
  };
  const double us = median_us(repeats, [&] { parallel_reduce(n, find, found); });
  sized_row("map_find_u32", n, variant, us, found);

  UnorderedMap<uint64_t, uint64_t> wide(room * n);
  time_inserts("map_insert_u64", n, variant, wide, KOKKOS_LAMBDA(int i) { wide.insert(uint64_t(scramble(i)) << 32 | i, i); });

  const uint32_t distinct = n / 16;
  UnorderedMap<uint32_t, uint32_t> counts(room * distinct);
  const UnorderedMapInsertOpTypes<View<uint32_t*>, uint32_t>::AtomicAdd add;
  time_inserts("map_add_u32", n, variant, counts, KOKKOS_LAMBDA(int i) { counts.insert(scramble(i) % distinct, 1, add); });
}

// Each result is the mean square, which is near one.
void normals(int n) {
  Random_XorShift64_Pool<> pool(1);
  View<double*> out("out", n);
  auto check = KOKKOS_LAMBDA(int i, double& sum) { sum += out(i) * out(i); };
  double total = 0;

  // A generator is borrowed once for `draws` values, which lie so that neighbouring threads write neighbours.
  for (int draws : {1, 16, 64, 256}) {
    const int items = n / draws;
    auto fill = KOKKOS_LAMBDA(int i) {
      auto generator = pool.get_state();
      for (int k = 0; k < draws; ++k) out(k * items + i) = generator.normal();
      pool.free_state(generator);
    };
    const double us = median_us(draws == 1 ? 5 : repeats, [&] { parallel_for(items, fill); fence(); });
    parallel_reduce(n, check, total);
    sized_row(draws == 1 ? "normal_each" : "normal_fill", n, ("kokkos_" + std::to_string(draws)).c_str(), us, total / n);
  }

  const int draws = 64;
  auto sum = KOKKOS_LAMBDA(int, double& sum) {
    auto generator = pool.get_state();
    for (int k = 0; k < draws; ++k) {
      const double value = generator.normal();
      sum += value * value;
    }
    pool.free_state(generator);
  };
  const double us = median_us(repeats, [&] { parallel_reduce(n / draws, sum, total); });
  sized_row("normal_sum", n, "kokkos", us, total / n);
}

}  // namespace peer

int main(int argc, char** argv) {
  Kokkos::ScopeGuard guard(argc, argv);
  const int base = argc > 1 && std::string(argv[1]) == "small" ? 1 << 18 : 1 << 23;
  for (int n : {base, 10 * base}) {
    peer::maps(n, 1, "kokkos");
    peer::maps(n, 2, "kokkos_twice_the_room");
    peer::normals(4 * n);
  }
}
