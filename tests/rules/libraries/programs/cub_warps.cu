#include <cub/cub.cuh>

#include "check.h"

struct Less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};

__device__ int source[384], target[384];

__global__ void collectives() {
  using namespace cub;
  typedef WarpScan<int> WarpScan;
  using Reduce = cub::WarpReduce<int>;
  using Sort = cub::WarpMergeSort<int, 2>;
  __shared__ WarpScan::TempStorage scans[3];
  __shared__ Reduce::TempStorage sums[3];
  __shared__ Sort::TempStorage sorts[3];
  int self = threadIdx.x, warp = self / 32, lane = self % 32, value = input(self);
  int total = 0, before = 0, first_five = 0, segment = 0;
  for (int i = 0; i < 32; i++) {
    int other = input(warp * 32 + i);
    total += other, before += i < lane ? other : 0, first_five += i < 5 ? other : 0;
    segment += i / 7 == lane / 7 ? other : 0;
  }
  int scanned, aggregate;
  WarpScan(scans[warp]).ExclusiveSum(value, scanned, aggregate);
  CHECK(scanned == before && aggregate == total);
  CHECK(WarpScan(scans[warp]).Broadcast(value, 3) == input(warp * 32 + 3));
  int sum = Reduce(sums[warp]).Sum(value), some = Reduce(sums[warp]).Sum(value, 5);
  CHECK(lane || (sum == total && some == first_five));
  int part = Reduce(sums[warp]).HeadSegmentedSum(value, lane % 7 == 0);
  CHECK(lane % 7 || part == segment);
  int keys[2] = {warp * 100 + 63 - 2 * lane, warp * 100 + 62 - 2 * lane};
  Sort(sorts[warp]).Sort(keys, Less());
  CHECK(keys[0] == warp * 100 + 2 * lane && keys[1] == keys[0] + 1);
  CHECK(ShuffleIndex<32>(double(self), 5, ~0u) == warp * 32 + 5);
  CHECK(cub::ShuffleUp<32>(self, 2, 4, ~0u) == (lane < 6 ? self : self - 2));
  CHECK(cub::ShuffleDown<16>(self, 2, 9, ~0u) == (lane % 16 > 7 ? self : self + 2));
  CHECK(cub::WarpMask<8>(2) == 0xff0000);
#ifndef CUB_3  // which dropped these
  CHECK(LaneId() == lane && cub::WarpId() == warp && CUB_PTX_WARP_THREADS == 32);
  CHECK(cub::LaneMaskLt() == (1u << lane) - 1 && cub::LaneMaskGe() == ~0u << lane);
  CHECK(cub::WARP_BALLOT(lane == warp, ~0u) == 1 << warp);
  CHECK(cub::WARP_ANY(self == 40, ~0u) == (warp == 1) && cub::WARP_ALL(self != 40, ~0u) == (warp != 1));
#endif
}

__global__ void arrangements() {
  using Load = cub::BlockLoad<int, 96, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Exchange = cub::BlockExchange<int, 96, 4>;
  using WarpLoad = cub::WarpLoad<int, 4, cub::WARP_LOAD_TRANSPOSE>;
  using WarpExchange = cub::WarpExchange<int, 4>;
  __shared__ Load::TempStorage load;
  __shared__ Exchange::TempStorage exchange;
  __shared__ WarpLoad::TempStorage warp_loads[3];
  __shared__ WarpExchange::TempStorage warp_exchanges[3];
  int self = threadIdx.x, warp = self / 32, striped = warp * 128 + self % 32, items[4];
  for (int i = 0; i < 4; i++) source[self * 4 + i] = self * 4 + i;
  __syncthreads();
  Load(load).Load(source, items);
  CHECK(items[0] == self * 4 && items[3] == self * 4 + 3);
  Exchange(exchange).BlockedToWarpStriped(items, items);
  CHECK(items[0] == striped && items[3] == striped + 96);
  cub::StoreDirectWarpStriped(self, target, items);
  __syncthreads();
  CHECK(target[self * 3] == self * 3);
  __syncthreads();
  cub::LoadDirectWarpStriped(self, source, items, 300, -1);
  Exchange(exchange).WarpStripedToBlocked(items, items);
  CHECK(items[1] == (self < 75 ? self * 4 + 1 : -1));
  WarpLoad(warp_loads[warp]).Load(source + warp * 128, items);
  CHECK(items[0] == self * 4 && items[3] == self * 4 + 3);
  WarpExchange(warp_exchanges[warp]).BlockedToStriped(items, items);
  CHECK(items[0] == striped && items[3] == striped + 96);
  cub::WarpStore<int, 4>::TempStorage unused;
  cub::WarpStore<int, 4>(unused).Store(target + warp * 128, items);
  CHECK(target[self * 4 + 1] == striped + 32);
}

int main() {
  bool ok = true;
  collectives<<<1, 96>>>(), ok &= passed("collectives");
  arrangements<<<1, 96>>>(), ok &= passed("arrangements");
  return !ok;
}
