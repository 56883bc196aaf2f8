// Scheduling is deterministic, so a GPU whose threads and memory repeat a state repeats it for
// ever.
#include <cstring>

#include "failure.h"
#include "hash.h"
#include "machine.h"
#include "memory.h"

namespace porter {
namespace {

u64 hash_threads(const std::vector<Block>& blocks) {
  Hash hash;
  hash.add(running.outside_events);
  for (const Block& block : blocks) {
    hash.add(block.shared.data(), block.shared.data() + block.shared.size());
    for (Wave* wave : block.waves) {
      hash.add(wave->live);
      hash.add(wave->at_barrier);
      for (u64 lanes = wave->live; lanes; lanes &= lanes - 1) {
        const Fiber& fiber = wave->first_of(lanes).fiber;
        hash.add(static_cast<char*>(fiber.context), fiber.stack.start + fiber.stack.size);
      }
    }
  }
  return hash.value;
}

u64 hash_memory() {
  Hash hash;
  for (Span span : device_memory()) hash.add(span.start, span.start + span.size);
  return hash.value;
}

[[noreturn]] void report_deadlock(const std::vector<Block>& blocks, u64 blocks_not_started) {
  u32 spinning = 0, held_back = 0, at_barrier = 0;
  for (const Block& block : blocks) {
    for (Wave* wave : block.waves) {
      at_barrier += __builtin_popcountll(wave->at_barrier);
      if (wave->live == wave->at_barrier) continue;
      if (!spinning) {
        running.lane = &wave->first_of(wave->active);
        memcpy(running.block_id, block.id, sizeof block.id);
      }
      spinning += __builtin_popcountll(wave->active);
      held_back += __builtin_popcountll(wave->live & ~wave->active & ~wave->at_barrier);
    }
  }
  fail(Failure::Deadlock,
       "it spins on memory that no running thread changes (threads spinning: %u; held back by a "
       "spinning lane of their own wavefront: %u; at a barrier: %u; blocks with no room to start: "
       "%llu)",
       spinning, held_back, at_barrier, static_cast<unsigned long long>(blocks_not_started));
}

}  // namespace

void report_stuck(Block& block) {
  u32 at_barrier = 0, for_members = 0;
  for (Wave* wave : block.waves) {
    const u64 others = wave->live & ~wave->at_barrier;
    if (wave->live && !for_members) running.lane = &wave->first_of(others ? others : wave->live);
    at_barrier += __builtin_popcountll(wave->at_barrier);
    for_members += __builtin_popcountll(others);
  }
  fail(Failure::Deadlock,
       "all threads of the block wait for each other (at a barrier: %u; for the threads that the "
       "mask of a _sync function names: %u)",
       at_barrier, for_members);
}

// Hashing is slow, so it happens only in the few rounds that follow each power of two.
void DeadlockWatch::check(const std::vector<Block>& blocks, u64 round, u64 blocks_not_started) {
  constexpr u64 kRoundsWatched = 8;
  if (round < kRoundsWatched) return;
  const u64 since_power_of_two = round - (u64{1} << (63 - __builtin_clzll(round)));
  if (since_power_of_two == 0) {
    threads_ = hash_threads(blocks);
    memory_ = 0;
  } else if (since_power_of_two < kRoundsWatched && hash_threads(blocks) == threads_) {
    const u64 memory = hash_memory();
    if (memory == memory_) report_deadlock(blocks, blocks_not_started);
    memory_ = memory;
  }
}

}  // namespace porter
