// hipCUB's warp and block primitives, which reach DPP, swizzles and inline assembly.
#include <hipcub/block/block_radix_sort.hpp>
#include <hipcub/block/block_reduce.hpp>
#include <hipcub/block/block_scan.hpp>
#include <hipcub/thread/thread_load.hpp>
#include <hipcub/thread/thread_store.hpp>
#include <hipcub/warp/warp_reduce.hpp>
#include <hipcub/warp/warp_scan.hpp>

#include "check.h"

constexpr int kThreads = 192;

__global__ void primitives(int* out) {
  using WarpReduce = hipcub::WarpReduce<int>;
  using WarpScan = hipcub::WarpScan<double, 16>;
  using BlockReduce = hipcub::BlockReduce<float, kThreads>;
  using BlockScan = hipcub::BlockScan<int, kThreads>;
  __shared__ WarpReduce::TempStorage warp_reduce[kThreads / 32];
  __shared__ WarpScan::TempStorage warp_scan[kThreads / 16];
  __shared__ BlockReduce::TempStorage block_reduce;
  __shared__ BlockScan::TempStorage block_scan;
  const int t = threadIdx.x;
  out[t] = __shfl(WarpReduce(warp_reduce[t / warpSize]).Sum(t), 0);
  double sum;
  WarpScan(warp_scan[t / 16]).InclusiveSum(1.0, sum);
  out[kThreads + t] = sum;
  BlockScan(block_scan).ExclusiveSum(t, out[2 * kThreads + t]);
  const float total = BlockReduce(block_reduce).Sum(t);
  if (t == 0) out[3 * kThreads] = total;
}

__global__ void sort(int* values) {
  int keys[1] = {(int)hipcub::ThreadLoad<hipcub::LOAD_CG>((unsigned*)values + threadIdx.x) - 100};
  __shared__ hipcub::BlockRadixSort<int, kThreads, 1>::TempStorage storage;
  hipcub::BlockRadixSort<int, kThreads, 1>(storage).Sort(keys);
  hipcub::ThreadStore<hipcub::STORE_CG>((unsigned*)values + threadIdx.x, (unsigned)keys[0]);
}

int main() {
  const int lanes = wavefront();
  int* out = managed<int>(4 * kThreads);
  primitives<<<1, kThreads>>>(out);
  expect("warp reduce", out, kThreads, [&](int t) { return (2 * (t / lanes * lanes) + lanes - 1) * lanes / 2; });
  expect("warp scan", out + kThreads, kThreads, [](int t) { return t % 16 + 1; });
  expect("block scan", out + 2 * kThreads, kThreads, [](int t) { return t * (t - 1) / 2; });
  report("block reduce", out[3 * kThreads] == kThreads * (kThreads - 1) / 2);
  for (int t = 0; t < kThreads; t++) out[t] = t * 77 % kThreads;
  sort<<<1, kThreads>>>(out);
  expect("block sort", out, kThreads, [](int t) { return t - 100; });
}
