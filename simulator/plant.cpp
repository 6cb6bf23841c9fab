// Bugs put into kernels on purpose, to show that the simulator catches them.

#include "core.h"

namespace simulator {
namespace {

// The barrier that follows the end of one team region, and precedes the loop of the next.
void drop_barriers(std::string& source, const std::string& barrier) {
  for (size_t at = source.find("\nPL_KERNEL "); (at = source.find(barrier, at)) != std::string::npos; ++at) {
    const size_t before = source.find_last_not_of(" \n", at - 1);
    const size_t after = source.find_first_not_of(" \n", at + barrier.size());
    if (source[before] == '}' && source.compare(after, 13, "const u32 len") == 0) source.erase(at, barrier.size());
  }
}

void fix_warp_width(std::string& source) {
  const std::string wide = "#define PL_WARP 64";
  const size_t at = source.find(wide);
  if (at != std::string::npos) source.replace(at, wide.size(), "#define PL_WARP 32");
}

}  // namespace

std::string plant(std::string source) {
  const std::string bug = setting("SIMULATOR_PLANT", "");
  if (bug == "barrier") {
    drop_barriers(source, "pl_barrier();");
    drop_barriers(source, "pl_group_barrier(64);");
  } else if (bug == "warp") {
    fix_warp_width(source);
  } else if (!bug.empty()) {
    fail("SIMULATOR_PLANT is `%s`; write barrier or warp", bug.c_str());
  }
  return source;
}

}  // namespace simulator
