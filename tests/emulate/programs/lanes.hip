// Reconvergence, lockstep and cross-lane operations, against scalar models.
#include <hip/hip_cooperative_groups.h>

#include "check.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 160;  // the last 64-lane wavefront is half full
int W;
u64* out;

template <class Body>
__global__ void each_thread(u64* out, Body body) { out[threadIdx.x] = body(threadIdx.x); }

template <class Body, class Want>
void check(const char* name, Body body, Want want) {
  each_thread<<<1, kThreads>>>(out, body);
  expect(name, out, kThreads, want);
}

// The lanes of thread t's wavefront for whose threads `in` holds.
template <class In>
u64 lanes(int t, In in) {
  u64 mask = 0;
  for (int u = t / W * W; u < kThreads && u < t / W * W + W; u++) mask |= u64{in(u)} << u % W;
  return mask;
}

u64 all_lanes(int t) { return lanes(t, [](int) { return true; }); }
__host__ __device__ u64 mix(u64 hash, u64 mask) { return hash * 1000003 + mask + (mask >> 29); }
__device__ u64 active() { return __ballot(1); }
__device__ __noinline__ u64 active_in_call() { return active(); }
__device__ __noinline__ u64 active_unless(bool leave) { return leave ? 1 : active(); }
__device__ __noinline__ u64 odd_lanes() { return __ballot(threadIdx.x & 1); }
__device__ u64 (*functions[])() = {active_in_call, odd_lanes};
__device__ __noinline__ u64 descend(int n) { return n ? mix(descend(n - 1), active()) : 0; }
__device__ int opaque_four = 4;

void reconvergence() {
  check("branch", [] __device__(int t) { return t % 3 ? active() + 1 : __ballot(t & 1); },
        [](int t) { return t % 3 ? lanes(t, [](int u) { return u % 3 != 0; }) + 1 : lanes(t, [](int u) { return u % 6 == 3; }); });
  check("join", [] __device__(int t) { u64 a = t % 3 ? __shfl(7, t) : 7; return a + active(); },
        [](int t) { return 7 + all_lanes(t); });
  check("trip counts",
        [] __device__(int t) { u64 h = 0; for (int i = 0; i < t % 7; i++) h = mix(h, active()); return mix(h, active()); },
        [](int t) {
          u64 h = 0;
          for (int i = 0; i < t % 7; i++) h = mix(h, lanes(t, [&](int u) { return i < u % 7; }));
          return mix(h, all_lanes(t));
        });
  check("continue",
        [] __device__(int t) {
          u64 h = 0;
          for (int i = 0; i < opaque_four; i++) {
            h = mix(h, active());
            if ((t + i) % 3) continue;
            h = mix(h, active());
          }
          return h;
        },
        [](int t) {
          u64 h = 0;
          for (int i = 0; i < 4; i++) {
            h = mix(h, all_lanes(t));
            if ((t + i) % 3 == 0) h = mix(h, lanes(t, [&](int u) { return (u + i) % 3 == 0; }));
          }
          return h;
        });
  check("rounds stay apart",
        [] __device__(int t) { u64 h = 0; for (int i = 0; i < opaque_four; i++) if (t >> i & 1) h = mix(h, active()); return h; },
        [](int t) {
          u64 h = 0;
          for (int i = 0; i < 4; i++) if (t >> i & 1) h = mix(h, lanes(t, [&](int u) { return (u >> i & 1) != 0; }));
          return h;
        });
  check("nested loops",
        [] __device__(int t) {
          u64 h = 0;
          for (int i = 0; i < t % 5; i++)
            for (int j = 0; j < (t + i) % opaque_four; j++) h = mix(h, active());
          return h;
        },
        [](int t) {
          u64 h = 0;
          for (int i = 0; i < t % 5; i++)
            for (int j = 0; j < (t + i) % 4; j++) h = mix(h, lanes(t, [&](int u) { return i < u % 5 && j < (u + i) % 4; }));
          return h;
        });
  check("early return", [] __device__(int t) -> u64 { if (t % 4 == 1) return 5; __syncthreads(); return active(); },
        [](int t) { return t % 4 == 1 ? 5 : lanes(t, [](int u) { return u % 4 != 1; }); });
  check("calls", [] __device__(int t) { u64 h = t & 2 ? active_in_call() : 0; return mix(h, active_in_call()); },
        [](int t) { return mix(t & 2 ? lanes(t, [](int u) { return (u & 2) != 0; }) : 0, all_lanes(t)); });
  check("return from a call", [] __device__(int t) { u64 h = active_unless(t & 1); return mix(h, active()); },
        [](int t) { return mix(t & 1 ? 1 : lanes(t, [](int u) { return u % 2 == 0; }), all_lanes(t)); });
  check("function pointers", [] __device__(int t) { u64 h = functions[t % 3 == 0](); return mix(h, active()); },
        [](int t) { return mix(lanes(t, [&](int u) { return t % 3 ? u % 3 != 0 : u % 6 == 3; }), all_lanes(t)); });
  check("recursion", [] __device__(int t) { return descend(t % 4); }, [](int t) {
    u64 h = 0;
    for (int depth = t % 4; depth > 0; depth--) h = mix(h, lanes(t, [&](int u) { return u % 4 >= depth; }));
    return h;
  });
}

void lockstep() {
  check("volatile scan",
        [] __device__(int t) {
          __shared__ volatile int sums[kThreads];
          sums[t] = t;
          for (int step = 1; step < 32; step *= 2)
            if (t % 32 >= step) sums[t] += sums[t - step];
          return sums[t];
        },
        [](int t) { return (t / 32 * 32 + t) * (t % 32 + 1) / 2; });
  check("plain read after a volatile write in a branch",
        [] __device__(int t) {
          __shared__ int last[kThreads / 32];
          if (t % 32 == 31) *(volatile int*)&last[t / (8 * opaque_four)] = t;
          return last[t / 32];
        },
        [](int t) { return t | 31; });
  check("wave barrier",
        [] __device__(int t) {
          __shared__ int values[kThreads];
          values[t] = t;
          __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
          __builtin_amdgcn_wave_barrier();
          return values[t ^ 31];
        },
        [](int t) { return t ^ 31; });
  check("plain shared memory",
        [] __device__(int t) {
          __shared__ int values[kThreads];
          values[t] = t;
          for (int step = 1; step < 8 * opaque_four; step *= 2) values[t] += values[t ^ step * opaque_four / 4];
          return values[t ^ opaque_four];
        },
        [](int t) { return t / 32 * 32 * 32 + 496; });
  check("plain global memory", [scratch = managed<int>(kThreads)] __device__(int t) { scratch[t] = t; return scratch[t ^ opaque_four]; },
        [](int t) { return t ^ 4; });
  check("wait for a later wavefront",
        [] __device__(int t) {
          __shared__ volatile int flag;
          if (t == 0) flag = 0;
          __syncthreads();
          if (t == kThreads - 1) flag = 9;
          if (t == 0) while (!flag) {}
          __syncthreads();
          return flag;
        },
        [](int) { return 9; });
  check("barrier votes", [] __device__(int t) { return __syncthreads_count(t % 4 == 0) * 2 + __syncthreads_or(t == 150); },
        [](int) { return kThreads / 4 * 2 + 1; });
}

void exchanges() {
  check("warpSize", [] __device__(int) { return warpSize * 100 + __lane_id(); }, [](int t) { return W * 100 + t % W; });
  check("shfl", [] __device__(int t) { return __shfl(t, 5); }, [](int t) { return t / W * W + 5; });
  check("shfl_down", [] __device__(int t) { return __shfl_down(t * 1.0, 3, 16); }, [](int t) { return t % 16 < 13 ? t + 3 : t; });
  check("shfl from an inactive lane", [] __device__(int t) { return t & 1 ? __shfl_xor(t, 1) : 1; }, [](int t) { return t & 1 ? 0 : 1; });
  check("any and all", [] __device__(int t) { return __any(t == 40) * 2 + __all(t != 3); },
        [](int t) { return (t / W == 40 / W) * 2 + (t >= W); });
  check("readlane", [] __device__(int t) { return __builtin_amdgcn_readlane(t, 9); }, [](int t) { return t / W * W + 9; });
  check("readfirstlane", [] __device__(int t) { return t % 8 > 2 ? __builtin_amdgcn_readfirstlane(t) : 0; },
        [](int t) { return t % 8 > 2 ? t / W * W + 3 : 0; });
  check("permute", [] __device__(int t) { return __builtin_amdgcn_ds_permute(4 * (t / 8 * 8 + (t + 1) % 8), t); },
        [](int t) { return t / 8 * 8 + (t + 7) % 8; });
  check("swizzle", [] __device__(int t) { return __builtin_amdgcn_ds_swizzle(t, 0x101f); }, [](int t) { return t ^ 4; });
  check("dpp row_shr", [] __device__(int t) { return __builtin_amdgcn_update_dpp(999, t, 0x112, 15, 7, false); },
        [](int t) { return t % 16 < 2 || t % 16 >= 12 ? 999 : t - 2; });
  check("tile", [] __device__(int t) { return cg::tiled_partition<8>(cg::this_thread_block()).shfl(t, 2); },
        [](int t) { return t / 8 * 8 + 2; });
  check("coalesced group", [] __device__(int t) { return t % 3 ? cg::coalesced_threads().thread_rank() : 99; },
        [](int t) { return t % 3 ? __builtin_popcountll(lanes(t, [&](int u) { return u % 3 && u < t; })) : 99; });
}

__global__ void rotate_between_blocks(u64* values) {
  __shared__ int own;
  cg::grid_group grid = cg::this_grid();
  if (threadIdx.x == 0) own = blockIdx.x;
  values[grid.thread_rank()] = grid.thread_rank();
  grid.sync();
  u64 next = values[(grid.thread_rank() + blockDim.x) % grid.size()];
  grid.sync();
  values[grid.thread_rank()] = next * 10 + own;
}

__global__ void wait_for_all_blocks(u64* values, unsigned* arrived) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) {}
  values[blockIdx.x] = *arrived;
}

__global__ void lanes_of_a_3d_block(u64* values) {
  values[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = __lane_id() + __popcll(__ballot(threadIdx.z == 9));
}

void grids() {
  void* arguments[] = {&out};
  hipLaunchCooperativeKernel((void*)rotate_between_blocks, dim3(4), dim3(40), arguments, 0, nullptr);
  expect("grid sync", out, 160, [](int t) { return (t + 40) % 160 * 10 + t / 40; });
  unsigned* arrived = managed<unsigned>(1);
  *arrived = 0;
  wait_for_all_blocks<<<50, 1>>>(out, arrived);
  expect("blocks that wait for later ones", out, 50, [](int) { return 50; });
  lanes_of_a_3d_block<<<1, dim3(5, 7, 3)>>>(out);
  expect("3-D block", out, 105, [](int t) { return t % W; });
}

int main() {
  W = wavefront();
  out = managed<u64>(kThreads);
  reconvergence();
  lockstep();
  exchanges();
  grids();
}
