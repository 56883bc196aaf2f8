#include "fiber.h"

#include <setjmp.h>
#include <ucontext.h>

#include "failure.h"
#include "memory.h"

namespace porter {

Fiber new_fiber(void (*entry)()) {
  // A GPU thread gets at most 256 KiB. The odd page and the stagger keep the stacks from competing
  // for the same sets of the TLB and the cache.
  constexpr u64 kStackBytes = (512 + 4) << 10;
  static u64 count = 0;
  u64 stagger = count++ % 31 * 128;
  Fiber fiber = {nullptr, {map_guarded(kStackBytes), kStackBytes - stagger}};
  if (!fiber.stack.start) fail(Failure::Unsupported, "no memory for another thread's stack");
  restart_fiber(fiber, entry);
  return fiber;
}

#if defined(__x86_64__) && !defined(PORTER_PORTABLE_FIBERS)

// A short cut for the commonest host. Every other one takes the portable code below.
// It ends with a jump since the CPU would predict a `ret` to go back to the fiber that called.
asm(R"(
  .text
  .globl porter_switch
porter_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax; jmp *%rax
)");

void restart_fiber(Fiber& fiber, void (*entry)()) {
  void** top = reinterpret_cast<void**>(fiber.stack.start + fiber.stack.size);
  top[-2] = reinterpret_cast<void*>(entry);  // where the jump goes, after six registers
  fiber.context = top - 8;
}

#else

// swapcontext makes a system call, so it only starts a fiber; _longjmp does the switching.
extern "C" [[gnu::noinline]] void porter_switch(Context* save, Context next) {
  jmp_buf registers;
  *save = &registers;
  if (!_setjmp(registers)) _longjmp(*static_cast<jmp_buf*>(next), 1);
}

namespace {

struct {
  Fiber* fiber;
  void (*entry)();
  jmp_buf creator;
} starting;

void start_fiber() {
  auto entry = starting.entry;
  porter_switch(&starting.fiber->context, &starting.creator);
  entry();
}

}  // namespace

void restart_fiber(Fiber& fiber, void (*entry)()) {
  ucontext_t start;
  getcontext(&start);
  start.uc_stack.ss_sp = fiber.stack.start;
  start.uc_stack.ss_size = fiber.stack.size;
  start.uc_link = nullptr;
  makecontext(&start, start_fiber, 0);
  starting.fiber = &fiber;
  starting.entry = entry;
  if (!_setjmp(starting.creator)) setcontext(&start);
}

#endif

}  // namespace porter
