// The emulated GPU: lanes, wavefronts, blocks, and the launch that is running.
#pragma once
#include <vector>

#include "fiber.h"
#include "program.h"

namespace porter {

constexpr u32 kMaxLanes = 64;
constexpr u32 kMaxBlockThreads = 1024;
// Each costs two memory mappings, and Linux allows a process 65,530 by default.
constexpr u32 kMaxResidentThreads = 20480;

struct Wave;

// Why lanes stopped. All that stop at one site stop for the same reason.
enum class Wait : u32 { Converge, Poll, Barrier, End };

struct Lane {
  Fiber fiber;
  Wave* wave;
  u32 thread_id[3];
  u32 index;  // in its wavefront
  u32 depth;  // of calls
  Wait wait;
};

struct Wave {
  u64 live;     // lanes that have not returned from the kernel
  u64 active;   // lanes that were let go from the last site together: the EXEC mask
  u64 pending;  // those of them that are yet to run to their next site
  u64 missed_barrier;
  bool at_barrier;
  u32 polls;
  u64 position[kMaxLanes];  // the lowest runs first
  u64 offered[kMaxLanes];   // what each waiting lane brings to its site
  u64 operands[kMaxLanes];  // `offered`, as it was when `active` was let go; 0 for other lanes
  u64 ballot;               // the operands that are not 0
  Lane lanes[kMaxLanes];

  bool is_active(u32 lane) const { return lane < kMaxLanes && active >> lane & 1; }
};

struct Block {
  u32 id[3];
  std::vector<Wave*> waves;
  std::vector<char> shared;  // its shared memory, while another block has the window
};

struct Launch {
  const Kernel* kernel;
  void** arguments;
  u32 grid[3];
  u32 block[3];
  u32 dynamic_shared_bytes;
  bool cooperative;

  u32 block_threads() const { return block[0] * block[1] * block[2]; }
  u64 blocks() const { return u64{grid[0]} * grid[1] * grid[2]; }
};

struct Running : Launch {
  Lane* lane;
  u32 block_id[3];
  const void* stack_top;
  const Kernel* last_kernel;
  u64 outside_events;  // clock readings and messages: signs of life that memory does not show
};

// Kernels run one at a time; `running.kernel` is null between them.
extern Running running;

// scheduler.cpp
void run_grid(const Launch& launch);

// wave.cpp
enum class Turn { Finished, AtBarrier, Polling };
Wave* start_wave(u32 first_thread);
Turn run_wave(Wave& wave);
void retire_wave(Wave* wave);
// Stops the calling lane until it is the earliest of its wavefront, with all others at `site`.
Wave& wait_at(u32 site, Wait wait, u64 operand = 0);

// dispatch.cpp
void describe_launch();

// deadlock.cpp: ends the run once the whole GPU is back in a state that it has been in before.
class DeadlockWatch {
 public:
  void check(const std::vector<Block>& blocks, u64 round, u64 blocks_not_started);

 private:
  u64 threads_ = 0, memory_ = 0;
};

}  // namespace porter
