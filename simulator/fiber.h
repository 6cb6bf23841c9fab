// Fibers for x86-64. `swapcontext` makes a system call at every switch, and is some forty times slower.
#pragma once

#include <sys/mman.h>

#include "core.h"

// Saves the registers that a callee must keep, leaves the stack pointer in `*from`, and resumes `to`.
extern "C" [[gnu::visibility("hidden")]] void switch_stack(void** from, void* to);
asm(R"(.pushsection .text
switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
.popsection)");

namespace simulator {

class Fiber {
 public:
  // The next `resume` calls `body`, which must never return.
  void start(void (*body)()) {
    if (!top) top = new_stack();
    // Six registers to pop, the address to return to, and a slot that aligns the stack as a call would.
    void** frame = top - 8;
    frame[6] = reinterpret_cast<void*>(body);
    frame[7] = nullptr;
    own = frame;
  }

  void resume() { switch_stack(&caller, own); }
  void yield() { switch_stack(&own, caller); }

 private:
  static void** new_stack() {
    // CUDA allows a thread 512 KiB. Untouched pages cost nothing.
    constexpr size_t BYTES = 640 << 10, GUARD = 4096;
    void* stack = mmap(nullptr, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD, PROT_NONE) != 0) fail("cannot map a lane's stack");
    // Staggered, or the tops of all stacks would compete for the same cache sets.
    static size_t stacks = 0;
    return reinterpret_cast<void**>(static_cast<char*>(stack) + BYTES - stacks++ % 128 * 448);
  }

  void** top = nullptr;
  void *own = nullptr, *caller = nullptr;
};

}  // namespace simulator
