// Lockstep. Each lane runs alone as far as its next site; then the lanes at the earliest site go on
// together. lockstep.py numbers the sites so that this is how a wavefront reconverges.
#include <algorithm>

#include "failure.h"
#include "machine.h"

namespace porter {
namespace {

// A wavefront that may be waiting for another lets the others run after this many rounds of a loop.
constexpr u32 kPollsPerTurn = 64;

Context scheduler;

std::vector<Wave*>& spare_waves() {
  static auto& waves = *new std::vector<Wave*>;
  return waves;
}

void resume_next(Wave& wave, Context* save) {
  if (!wave.pending) return porter_switch(save, scheduler);
  Lane& next = wave.lanes[__builtin_ctzll(wave.pending)];
  wave.pending &= wave.pending - 1;
  running.lane = &next;
  porter_switch(save, next.fiber.context);
}

[[noreturn]] void run_threads() {
  for (;;) {
    running.kernel->entry(running.arguments);
    Lane& lane = *running.lane;
    lane.wave->live &= ~(u64{1} << lane.index);
    lane.wave->position[lane.index] = UINT64_MAX;
    resume_next(*lane.wave, &lane.fiber.context);
  }
}

Wait gather_earliest(Wave& wave) {
  const u32 width = porter_program.wavefront;
  u64 earliest = UINT64_MAX, active = 0, ballot = 0;
  for (u32 lane = 0; lane < width; lane++) earliest = std::min(earliest, wave.position[lane]);
  for (u32 lane = 0; lane < width; lane++) {
    bool here = wave.position[lane] == earliest;
    wave.operands[lane] = here ? wave.offered[lane] : 0;
    active |= u64{here} << lane;
    ballot |= u64{wave.operands[lane] != 0} << lane;
  }
  wave.active = wave.pending = active;
  wave.ballot = ballot;
  return wave.lanes[__builtin_ctzll(active)].wait;
}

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
  wave.at_barrier = true;
}

void end_wave(Wave& wave) {
  for (Lane& lane : wave.lanes)
    if (wave.live >> lane.index & 1) restart_fiber(lane.fiber, run_threads);
  wave.live = 0;
}

}  // namespace

Wave* start_wave(u32 first_thread) {
  if (spare_waves().empty()) spare_waves().push_back(new Wave());
  Wave* wave = spare_waves().back();
  spare_waves().pop_back();
  const u32 count = std::min(porter_program.wavefront, running.block_threads() - first_thread);
  const u32 width = running.block[0], height = running.block[1];
  u32 x = first_thread % width, y = first_thread / width % height,
      z = first_thread / width / height;
  for (u32 index = 0; index < kMaxLanes; index++) {
    Lane& lane = wave->lanes[index];
    if (index < count && !lane.fiber.context) lane.fiber = new_fiber(run_threads);
    lane = {lane.fiber, wave, {x, y, z}, index, 0, Wait::Converge};
    wave->position[index] = UINT64_MAX;
    if (++x < width) continue;
    x = 0;
    if (++y == height) y = 0, z++;
  }
  wave->live = wave->active = wave->pending = UINT64_MAX >> (kMaxLanes - count);
  wave->missed_barrier = wave->polls = wave->at_barrier = 0;
  return wave;
}

void retire_wave(Wave* wave) { spare_waves().push_back(wave); }

Turn run_wave(Wave& wave) {
  while (wave.live) {
    if (wave.at_barrier) return Turn::AtBarrier;
    if (wave.pending) {
      resume_next(wave, &scheduler);
      continue;
    }
    switch (gather_earliest(wave)) {
      case Wait::Converge: break;
      case Wait::Barrier: arrive_at_barrier(wave); break;
      case Wait::End: end_wave(wave); break;
      case Wait::Poll:
        if (++wave.polls % kPollsPerTurn == 0) return Turn::Polling;
    }
  }
  return Turn::Finished;
}

Wave& wait_at(u32 site, Wait wait, u64 operand) {
  Lane& lane = *running.lane;
  Wave& wave = *lane.wave;
  // Lanes inside a call finish it before those outside go on.
  wave.position[lane.index] = u64{~lane.depth} << 32 | site;
  wave.offered[lane.index] = operand;
  lane.wait = wait;
  resume_next(wave, &lane.fiber.context);
  return wave;
}

INTRINSIC void porter_converge(u32 site) { wait_at(site, Wait::Converge); }
INTRINSIC void porter_offer(u32 site, u64 operand) { wait_at(site, Wait::Converge, operand); }
INTRINSIC void porter_poll(u32 site) { wait_at(site, Wait::Poll); }

INTRINSIC void porter_enter_call(u32 site) {
  wait_at(site, Wait::Converge);
  running.lane->depth++;
}

INTRINSIC void porter_leave_call() { running.lane->depth--; }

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
