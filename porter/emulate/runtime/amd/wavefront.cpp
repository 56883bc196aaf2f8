// A wavefront has one program counter: the lanes at the earliest site run, and all others wait.
#include "failure.h"
#include "machine.h"

namespace porter {
namespace {

// As on the GPU, a barrier counts wavefronts: it does not wait for lanes in another branch.
void arrive_at_barrier(Wave& wave) {
  static const Kernel* warned = nullptr;
  if (wave.active & wave.missed_barrier && warned != running.kernel) {
    warned = running.kernel;
    warn(warned->name,
         "threads of one wavefront reach __syncthreads() in different branches. "
         "On an AMD GPU they do not wait for each other there");
  }
  wave.missed_barrier |= wave.live & ~wave.active;
  wave.at_barrier = wave.live;
}

}  // namespace

Turn run_wave(Wave& wave) {
  while (!wave.at_barrier) {
    run_pending(wave);
    if (!wave.live) return Turn::Finished;
    let_go(wave, earliest_of(wave, wave.live));
    const Wait wait = wave.first_of(wave.active).wait;
    if (wait == Wait::Barrier) arrive_at_barrier(wave);
    if (wait == Wait::End) end_lanes(wave, wave.live);
    if (wait == Wait::Poll && ++wave.polls % kPollsPerTurn == 0) return Turn::Polling;
  }
  return Turn::Waiting;
}

bool release_barriers(Block& block) {
  for (const Wave* wave : block.waves)
    if (wave->live != wave->at_barrier) return false;
  for (Wave* wave : block.waves) wave->at_barrier = 0;
  return true;
}

INTRINSIC void porter_offer(u32 site, u64 operand) { wait_at(site, Wait::Converge, operand); }
INTRINSIC void porter_s_barrier(u32 site) { wait_at(site, Wait::Barrier); }
INTRINSIC void porter_s_barrier_signal(u32) {}
INTRINSIC void porter_s_barrier_wait(u32 site, u32) { wait_at(site, Wait::Barrier); }
INTRINSIC void porter_endpgm(u32 site) { wait_at(site, Wait::End); }

// The barrier between blocks on GPUs that have one in hardware. One thread of each block calls it.
INTRINSIC void porter_ds_gws_barrier(u32 site, u32 others, u32) {
  static u32 arrived = 0, generation = 0;
  const u32 mine = generation;
  if (arrived++ == others) arrived = 0, generation++, running.outside_events++;
  while (generation == mine) wait_at(site, Wait::Poll);
}

INTRINSIC void porter_ds_gws_init(u32, u32) {}

}  // namespace porter
