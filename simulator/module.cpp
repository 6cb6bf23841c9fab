// Loads a compiled kernel.

#include <dlfcn.h>
#include <elf.h>

#include <cstring>

#include "core.h"

// From the ELF ABI. It takes a module's number and an offset, and allocates the thread's copy on first use.
extern "C" void* __tls_get_addr(size_t*);

namespace simulator {
namespace {

// The image need not be aligned.
template <class T>
T read(const void* image, size_t offset) {
  T value;
  memcpy(&value, static_cast<const char*>(image) + offset, sizeof value);
  return value;
}

}  // namespace

std::shared_ptr<Kernel> load(const void* image) {
  if (!image || strncmp(static_cast<const char*>(image), ELFMAG, SELFMAG) != 0) return nullptr;
  const auto header = read<Elf64_Ehdr>(image, 0);
  if (header.e_machine != EM_X86_64) return nullptr;
  // No length is given, but the linker puts the table of sections last.
  const std::string bytes(static_cast<const char*>(image), header.e_shoff + header.e_shnum * header.e_shentsize);

  Kernel kernel{};
  kernel.library = dlopen(Folder().write("kernel.so", bytes).c_str(), RTLD_NOW);
  if (!kernel.library) fail("cannot load a kernel: %s", dlerror());
  kernel.run_lane = reinterpret_cast<void (*)(void**)>(dlsym(kernel.library, "simulator_run_lane"));
  kernel.parameter_size = reinterpret_cast<unsigned (*)(unsigned)>(dlsym(kernel.library, "simulator_parameter_size"));
  kernel.max_threads = *static_cast<const unsigned*>(dlsym(kernel.library, "simulator_max_threads"));
  // The name is among the imports only if some live code calls it.
  kernel.has_collectives = bytes.find("simulator_meet") != std::string::npos;
  for (unsigned number = 0; number < header.e_phnum; ++number) {
    const auto segment = read<Elf64_Phdr>(image, header.e_phoff + number * header.e_phentsize);
    if (segment.p_type == PT_TLS) kernel.static_shared_bytes = segment.p_memsz;
  }
  return {new Kernel(kernel), [](Kernel* loaded) { dlclose(loaded->library), delete loaded; }};
}

bool Kernel::select(const char* entry) {
  name = entry;
  return dlsym(library, entry) != nullptr;
}

void* Kernel::static_shared() const {
  size_t index[2] = {};
  dlinfo(library, RTLD_DI_TLS_MODID, &index[0]);
  return index[0] == 0 ? nullptr : __tls_get_addr(index);
}

}  // namespace simulator
