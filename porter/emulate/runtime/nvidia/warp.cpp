// NVIDIA's independent thread scheduling. Threads that are together stay in step, as on the GPU.
// But one that waits holds nobody up: the others run until it can go on.
#include <algorithm>

#include "failure.h"
#include "machine.h"
#include "ptx/threads.h"

namespace porter {
namespace {

u32 barrier_of(const Lane& lane) { return lane.awaited % kBarriers; }
u32 threads_awaited(const Lane& lane) { return lane.awaited >> 32; }

template <class Visit>
void for_each_lane(Wave& wave, u64 lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(wave.first_of(lanes));
}

// Those of the group whose members all wait too, with those members, which may be at other sites.
u64 with_all_members(Wave& wave, u64 group) {
  u32 named = 0;
  for_each_lane(wave, group, [&](Lane& lane) { named |= lane.awaited; });
  if (!(named & wave.live & ~group)) return group;
  u64 ready = 0;
  for_each_lane(wave, group, [&](Lane& lane) {
    const u64 members = static_cast<u32>(lane.awaited) & wave.live;
    bool are_here = true;
    for_each_lane(wave, members & ~group, [&](Lane& member) {
      are_here &= member.wait == Wait::Members && member.awaited == lane.awaited;
    });
    if (are_here) ready |= members | u64{1} << lane.index;
  });
  return ready;
}

// The barrier at which all that is left of the warp waits, or kBarriers.
u32 barrier_of(Wave& wave) {
  if (!wave.live || wave.at_barrier != wave.live) return kBarriers;
  const u32 barrier = barrier_of(wave.first_of(wave.live));
  bool is_one = true;
  for_each_lane(wave, wave.live, [&](Lane& lane) { is_one &= barrier_of(lane) == barrier; });
  return is_one ? barrier : kBarriers;
}

// Each thread learns how many came, and how many of those offered something.
void release_warps(Wave** first, Wave** last) {
  u64 threads = 0, offering = 0;
  std::for_each(first, last, [&](Wave* wave) {
    threads += __builtin_popcountll(wave->live);
    for_each_lane(*wave, wave->live, [&](Lane& lane) { offering += wave->offered[lane.index]; });
  });
  std::for_each(first, last, [&](Wave* wave) {
    wave->at_barrier = 0;
    for_each_lane(*wave, wave->live, [&](Lane& lane) {
      lane.wait = Wait::Converge;
      lane.awaited = threads << 32 | offering;
    });
  });
}

// What the blocks of a cooperative grid count their arrivals in.
struct {
  u32 size, barrier;
} grid_workspace;

}  // namespace

Turn run_wave(Wave& wave) {
  u64 resting = 0;  // lanes that have polled for long
  for (u64 stalled = 0;;) {
    run_pending(wave);
    if (!wave.live) return Turn::Finished;
    const u64 candidates = wave.live & ~wave.at_barrier & ~resting & ~stalled;
    if (!candidates) {
      if (resting) wave.active = resting;
      return resting ? Turn::Polling : Turn::Waiting;
    }
    const u64 group = earliest_of(wave, candidates);
    const Wait wait = wave.first_of(group).wait;
    const u64 ready = wait == Wait::Members ? with_all_members(wave, group) : group;
    if (wait == Wait::Barrier) {
      wave.at_barrier |= group;
    } else if (wait == Wait::End) {
      end_lanes(wave, group);
      stalled = 0;
    } else if (wait == Wait::Poll && ++wave.polls % kPollsPerTurn == 0) {
      resting |= group;
    } else if (!ready) {
      stalled |= group;
    } else {
      let_go(wave, ready);
      stalled = 0;
    }
  }
}

// A barrier counts warps, and never those that have ended.
bool release_barriers(Block& block) {
  Wave* waiting[kBarriers + 1][kMaxBlockThreads / 32];
  u32 counts[kBarriers + 1] = {}, live = 0;
  for (Wave* wave : block.waves) {
    const u32 barrier = barrier_of(*wave);
    waiting[barrier][counts[barrier]++] = wave;
    live += wave->live != 0;
  }
  bool released = false;
  for (u32 barrier = 0; barrier < kBarriers; barrier++) {
    if (!counts[barrier]) continue;
    Wave** waves = waiting[barrier];
    u32& passed = block.passed_by[barrier];
    const u32 asked = (threads_awaited(waves[0]->first_of(waves[0]->live)) + 31) / 32;
    const u32 needed = asked ? std::min(asked, live + passed) : live;
    if (counts[barrier] + passed < needed) continue;
    const u32 from_passed = std::min(passed, needed - 1);
    release_warps(waves, waves + (needed - from_passed));
    passed -= from_passed;
    released = true;
  }
  return released;
}

void describe_launch() { grid_workspace = {sizeof grid_workspace, 0}; }

namespace ptx {

u64 cooperative_workspace() {
  return running.cooperative ? reinterpret_cast<u64>(&grid_workspace) : 0;
}

Meeting meet(u32 site, Collective kind, u32 members, u64 value) {
  running.lane->awaited = u64{static_cast<u32>(kind)} << 32 | members;
  const Wave& wave = wait_at(site, Wait::Members, value);
  return {wave.operands, static_cast<u32>(wave.active), static_cast<u32>(wave.ballot)};
}

u32 activemask(u32 site) { return wait_at(site, Wait::Converge).active; }

Arrivals barrier_sync(u32 site, u32 barrier, u32 threads, bool offering) {
  Lane& lane = *running.lane;
  lane.awaited = u64{threads} << 32 | barrier;
  wait_at(site, Wait::Barrier, offering);
  return {static_cast<u32>(lane.awaited >> 32), static_cast<u32>(lane.awaited)};
}

void barrier_arrive(u32 site, u32 barrier) {
  const Meeting warp = meet(site, Collective::Arrive, ~0u, 0);
  if (running.lane->index == static_cast<u32>(__builtin_ctz(warp.present)))
    running.resident->passed_by[barrier % kBarriers]++;
}

void exit_thread(u32 site) {
  wait_at(site, Wait::End);
  __builtin_unreachable();
}

}  // namespace ptx
}  // namespace porter
