// Fibers: one stack for each GPU thread, switched by hand.
#pragma once
#include "program.h"

namespace porter {

// A suspended fiber's registers, which lie at the low end of what it uses of its stack.
using Context = void*;

struct Fiber {
  Context context;
  Span stack;
};

// A fiber that calls `entry`, which never returns, when it is first resumed.
Fiber new_fiber(void (*entry)());

// Makes the fiber start again at `entry`, whatever it was doing.
void restart_fiber(Fiber& fiber, void (*entry)());

// Suspends the caller into `*save` and resumes `next`.
extern "C" void porter_switch(Context* save, Context next);

}  // namespace porter
