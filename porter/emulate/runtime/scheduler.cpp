// Runs a grid: one block after another, and several at once only when they wait for each other.
#include <sys/mman.h>
#include <time.h>

#include <algorithm>
#include <cstring>

#include "failure.h"
#include "machine.h"
#include "watch.h"

namespace porter {

Running running;

namespace {

// Rounds in which no block ends, before more blocks start in case those are what it waits for.
constexpr u64 kRoundsBeforeMoreBlocks = 8;

// Device code holds shared addresses as constants, and sometimes in 32 bits.
void map_shared_window() {
  static bool mapped = false;
  if (mapped) return;
  auto [start, size] = porter_program.shared_window;
  if (mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != start)
    fail(Failure::Unsupported, "cannot map shared memory at %p", start);
  memset(start, kJunk, size);
  mapped = true;
}

template <class Visit>
void for_each_shared_span(Visit visit) {
  for (u32 i = 0; i < running.kernel->shared_count; i++) visit(running.kernel->shared[i]);
  visit(Span{running.kernel->dynamic_shared, running.dynamic_shared_bytes});
  if (running.kernel->zeroed_shared.size) visit(running.kernel->zeroed_shared);
}

void fill_shared_with_junk() {
  for_each_shared_span([](Span span) {
    memset(span.start, span.start == running.kernel->zeroed_shared.start ? 0 : kJunk, span.size);
  });
}

void save_shared(Block& block) {
  for_each_shared_span([&](Span span) {
    block.shared.insert(block.shared.end(), span.start, span.start + span.size);
  });
}

void restore_shared(Block& block) {
  if (block.shared.empty()) return fill_shared_with_junk();
  const char* saved = block.shared.data();
  for_each_shared_span([&](Span span) {
    memcpy(span.start, saved, span.size);
    saved += span.size;
  });
  block.shared.clear();
}

void unflatten(u64 index, const u32 size[3], u32 id[3]) {
  id[0] = index % size[0];
  id[1] = index / size[0] % size[1];
  id[2] = index / size[0] / size[1];
}

// Threads that never wait need no fibers.
void run_independent_threads(Lane& lane) {
  const u32 last_lane = porter_program.wavefront - 1;
  auto& [x, y, z] = lane.thread_id;
  for (u64 block = 0; block < running.blocks(); block++) {
    unflatten(block, running.grid, running.block_id);
    fill_shared_with_junk();
    if (threads_backwards) {
      for (u32 thread = running.block_threads(); thread--;) {
        unflatten(thread, running.block, lane.thread_id);
        lane.index = thread & last_lane;
        running.kernel->entry(running.arguments);
      }
      continue;
    }
    u32 thread = 0;
    for (z = 0; z < running.block[2]; z++)
      for (y = 0; y < running.block[1]; y++)
        for (x = 0; x < running.block[0]; x++) {
          lane.index = thread++ & last_lane;
          running.kernel->entry(running.arguments);
        }
  }
}

Block start_block(u64 index) {
  Block block = {};
  unflatten(index, running.grid, block.id);
  for (u32 thread = 0; thread < running.block_threads(); thread += porter_program.wavefront)
    block.waves.push_back(start_wave(thread));
  if (threads_backwards) std::reverse(block.waves.begin(), block.waves.end());
  return block;
}

// Runs the block to its end, which leaves it with no waves, or until one of them has polled for
// long.
void run_block(Block& block) {
  std::copy_n(block.id, 3, running.block_id);
  running.resident = &block;
  restore_shared(block);
  for (;;) {
    bool polling = false, waiting = false;
    for (Wave* wave : block.waves) {
      Turn turn = run_wave(*wave);
      polling |= turn == Turn::Polling;
      waiting |= turn == Turn::Waiting;
    }
    if (!polling && !waiting) break;
    if (release_barriers(block)) continue;
    if (polling) return save_shared(block);
    report_stuck(block);
  }
  std::for_each(block.waves.rbegin(), block.waves.rend(), retire_wave);
  block.waves.clear();
}

void run_synchronising_threads() {
  const u32 width = porter_program.wavefront;
  const u64 most = kMaxResidentThreads / ((running.block_threads() + width - 1) / width * width);
  if (running.cooperative && running.blocks() > most)
    fail(Failure::Unsupported, "a cooperative launch of more than %u threads", kMaxResidentThreads);
  std::vector<Block> resident;
  DeadlockWatch watch;
  u64 started = 0, stalled_rounds = 0, wanted = running.cooperative ? most : 1;
  while (started < running.blocks() || !resident.empty()) {
    while (resident.size() < wanted && started < running.blocks())
      resident.push_back(start_block(started++));
    for (Block& block : resident) run_block(block);
    auto ended = std::remove_if(resident.begin(), resident.end(),
                                [](Block& block) { return block.waves.empty(); });
    if (ended != resident.end()) {
      resident.erase(ended, resident.end());
      stalled_rounds = 0;
      wanted = std::max<u64>(resident.size(), 1);
    } else if (started == running.blocks() || wanted == most) {
      watch.check(resident, ++stalled_rounds, running.blocks() - started);
    } else if (++stalled_rounds == kRoundsBeforeMoreBlocks) {
      wanted = std::min(wanted * 4, most);
      stalled_rounds = 0;
    }
  }
}

}  // namespace

bool is_shared(const void* address) {
  const Span window = porter_program.shared_window;
  return static_cast<u64>(static_cast<const char*>(address) - window.start) < window.size;
}

bool is_private(const void* address) {
  const Span stack = running.lane->fiber.stack;
  if (stack.start)
    return static_cast<u64>(static_cast<const char*>(address) - stack.start) < stack.size;
  // With no fibers, the thread runs on the stack of the host thread that launched it.
  const void* red_zone_end = static_cast<char*>(__builtin_frame_address(0)) - 128;
  return red_zone_end < address && address < running.stack_top;
}

// Not clock_gettime, which comparing/repeatable.cpp replaces for the host.
u64 device_nanoseconds() {
  running.outside_events++;
  timespec now;
  timespec_get(&now, TIME_UTC);
  static const time_t first = now.tv_sec;
  return watch::nanoseconds((now.tv_sec - first) * u64{1'000'000'000} + now.tv_nsec);
}

void run_grid(const Launch& launch) {
  static Lane lone_lane;
  watch_for_faults();
  running.lane = &lone_lane;
  running.stack_top = __builtin_frame_address(0);
  static_cast<Launch&>(running) = launch;
  map_shared_window();
  describe_launch();
  if (launch.kernel->synchronises) {
    run_synchronising_threads();
  } else {
    run_independent_threads(lone_lane);
  }
  running.last_kernel = launch.kernel;
  running.kernel = nullptr;
}

}  // namespace porter
