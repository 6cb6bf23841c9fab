// What comes from the environment, and the way out when something is wrong.

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "core.h"

namespace simulator {

void fail(const char* format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "\nsimulator: %s\n", message);
  abort();
}

std::string setting(const char* name, const char* fallback) {
  const char* value = getenv(name);
  return value && *value ? value : fallback;
}

unsigned hip_warp() {
  static const unsigned warp = [] {
    const std::string value = setting("SIMULATOR_WARP", "64");
    if (value != "32" && value != "64") fail("SIMULATOR_WARP is `%s`; write 32 or 64", value.c_str());
    return std::stoi(value);
  }();
  return warp;
}

}  // namespace simulator
