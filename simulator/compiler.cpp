// Compiles a kernel's source to a shared object with g++.

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "core.h"

// Built in, so that the header always matches this library.
asm(R"(.pushsection .rodata
kernel_header: .incbin "lane.h"
  .incbin "kernel.h"
  .byte 0
.popsection)");
extern "C" [[gnu::visibility("hidden")]] const char kernel_header[];

namespace simulator {
namespace {

constexpr const char* OPTIONS =
    "-std=c++17 -O1 -ffp-contract=off -fno-strict-aliasing -fno-math-errno -fno-exceptions -fno-extern-tls-init "
    "-fstack-clash-protection -Werror=narrowing -Wno-attributes -fPIC -pipe -shared -s -nostdlib -Wl,-z,defs";

// What module.cpp looks up.
constexpr const char* EXPORTS = R"(
extern "C" const unsigned simulator_max_threads = PL_BLOCK;
extern "C" void simulator_run_lane(void** arguments) { simulator::call(SIMULATOR_ENTRY, arguments); }
template <class... Parameters>
static unsigned simulator_size_of(void (*)(Parameters...), unsigned number) {
  const unsigned sizes[] = {sizeof(Parameters)..., 0};
  return sizes[number];
}
extern "C" unsigned simulator_parameter_size(unsigned number) { return simulator_size_of(SIMULATOR_ENTRY, number); }
)";

std::string read(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string entry_of(const std::string& source) {
  const std::string marker = "\nPL_KERNEL ";
  const size_t found = source.rfind(marker), start = found + marker.size();
  return found == std::string::npos ? "" : source.substr(start, source.find('(', start) - start);
}

std::string own_path() {
  Dl_info info;
  dladdr(kernel_header, &info);
  return info.dli_fname;
}

bool run(std::vector<std::string> words, const std::string& log) {
  std::vector<char*> command;
  for (std::string& word : words) command.push_back(word.data());
  command.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child;
  const int error = posix_spawnp(&child, command[0], &actions, nullptr, command.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run %s: %s", command[0], strerror(error));
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace

Folder::Folder() : path(setting("TMPDIR", "/tmp") + "/parloom-simulator-XXXXXX") {
  if (!mkdtemp(path.data())) fail("cannot create %s: %s", path.c_str(), strerror(errno));
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

std::string Folder::write(const char* name, const std::string& bytes) const {
  const std::string file = path + "/" + name;
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) fail("cannot write %s", file.c_str());
  return file;
}

int fingerprint() {
  const std::string inputs = setting("SIMULATOR_PLANT", "") + kernel_header + OPTIONS + EXPORTS + __VERSION__;
  // Above any real minor version.
  return 1000 + std::hash<std::string>()(inputs) % 1'000'000'000;
}

bool Program::compile(Language language) {
  const Folder folder;
  const std::string output = folder.path + "/kernel.so", messages = folder.path + "/log";
  std::vector<std::string> command = {"g++", "-DSIMULATOR_ENTRY=" + entry_of(source)};
  std::istringstream options(OPTIONS);
  for (std::string option; options >> option;) command.push_back(option);
  if (language == Language::Hip) command.push_back("-DSIMULATOR_HIP");
  // The header is a file apart, so that line numbers are those of the dumped source.
  command.insert(command.end(), {"-include", folder.write("kernel.h", kernel_header)});
  command.insert(command.end(), {folder.write("kernel.cpp", plant(source) + EXPORTS), "-o", output});
  command.insert(command.end(), {own_path(), "-lm", "-lc", "-lgcc"});
  const bool compiled = run(command, messages);
  log = read(messages);
  code = compiled ? read(output) : "";
  return compiled;
}

}  // namespace simulator
