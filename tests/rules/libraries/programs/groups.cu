#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "check.h"

namespace cg = cooperative_groups;

struct Odd {
  short a;
  char b[5];
};

// `members` lists the group's threads by their rank in the block.
template <class Group>
__device__ __noinline__ void check_collectives(const Group& group, const int* members, int size) {
  int self = cg::this_thread_block().thread_rank(), value = input(self), rank = 0;
  int sum = 0, before = 0, largest = 0, largest_so_far = 0;
  for (int i = 0; i < size; i++) {
    int other = input(members[i]);
    sum += other;
    largest = other > largest ? other : largest;
    if (members[i] < self) before += other, rank++;
    if (members[i] <= self) largest_so_far = largest;
  }
  CHECK(group.size() == size && group.num_threads() == size && group.thread_rank() == rank);
  CHECK(cg::reduce(group, value, cg::plus<int>()) == sum);
  CHECK(cg::reduce(group, value + 0.5, cg::greater<double>()) == largest + 0.5);
  CHECK(cg::exclusive_scan(group, value) == before);
  CHECK(cg::inclusive_scan(group, value, cg::greater<int>()) == largest_so_far);
  CHECK(group.shfl(value, size - 1) == input(members[size - 1]));
  CHECK(group.any(rank == size - 1) && !group.any(0));
  CHECK(group.all(1) && !group.all(rank != size - 1));
}

template <class Group>
__device__ __noinline__ void check_lanes(const Group& group, const int* members, int size) {
  check_collectives(group, members, size);
  int rank = group.thread_rank(), value = input(members[rank]), same;
  unsigned odd = 0, peers = 0, all = ~0u >> (32 - size);
  for (int i = 0; i < size; i++) {
    odd |= unsigned(input(members[i]) & 1) << i;
    peers |= unsigned(input(members[i]) % 3 == value % 3) << i;
  }
  static_assert(sizeof(group.ballot(0)) == 4, "masks keep 32 bits");
  CHECK(group.ballot(value & 1) == odd);
  CHECK(group.match_any(value % 3) == peers);
  CHECK(group.match_all(members[0], same) == all && same);
  CHECK(group.match_all(rank, same) == (size == 1) && same == (size == 1));
  CHECK(group.shfl_up(value, 3) == input(members[rank < 3 ? rank : rank - 3]));
  CHECK(group.shfl_down(value, 2) == input(members[rank + 2 < size ? rank + 2 : rank]));
  Odd moved = group.shfl(Odd{short(value), {1, 2, 3, 4, char(rank)}}, (rank + 1) % size);
  CHECK(moved.a == input(members[(rank + 1) % size]) && moved.b[4] == (rank + 1) % size);
  CHECK(cg::invoke_one_broadcast(group, [&](int more) { return members[0] + more; }, 5) ==
        members[0] + 5);
}

template <class Belongs>
__device__ int list_members(int* members, Belongs belongs) {
  int size = 0;
  for (int thread = 0; thread < cg::this_thread_block().size(); thread++)
    if (belongs(thread)) members[size++] = thread;
  return size;
}

__device__ void check_barrier(cg::thread_group group, int* shared) {
  int self = cg::this_thread_block().thread_rank(), first = self - group.thread_rank();
  int mirror = first + group.size() - 1 - group.thread_rank();
  for (int round = 0; round < 2 + first / 64; round++) {
    shared[self] = self * 7 + round;
    group.sync();
    CHECK(shared[mirror] == mirror * 7 + round);
    cg::sync(group);
  }
}

template <unsigned Size>
__global__ void tiles() {
  __shared__ int shared[96];
  auto block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  cg::thread_block_tile<Size> tile = cg::tiled_partition<Size>(block);
  auto nested = cg::tiled_partition<Size>(warp);
  int self = block.thread_rank(), members[32];
  list_members(members, [=](int t) { return t / Size == self / Size; });
  check_lanes(tile, members, Size);
  check_barrier(tile, shared);
  CHECK(tile.meta_group_rank() == self / Size && tile.meta_group_size() == 96 / Size);
  CHECK(nested.meta_group_rank() == self % 32 / Size && nested.meta_group_size() == 32 / Size);
  CHECK(nested.shfl_xor(self, Size / 2) == (self ^ Size / 2));
  CHECK(nested.shfl(self, Size + 1) == members[1 % Size]);
  cg::thread_group dynamic = cg::tiled_partition(block, Size);
  CHECK(dynamic.size() == Size && dynamic.thread_rank() == self % Size);
  check_barrier(cg::tiled_partition(dynamic, Size > 1 ? Size / 2 : 1), shared);
  CHECK(cg::this_thread().size() == 1 && cg::this_thread().thread_rank() == 0);
}

template <unsigned Size>
__global__ void large_tiles() {
  __shared__ cg::block_tile_memory<256> memory;
  __shared__ int shared[256];
  auto block = cg::this_thread_block(memory);
  int self = block.thread_rank(), members[Size];
  list_members(members, [=](int t) { return t / Size == self / Size; });
  for (int again = 0; again < 2; again++) {
    auto tile = cg::tiled_partition<Size>(block);
    CHECK(tile.meta_group_rank() == self / Size && tile.meta_group_size() == 256 / Size);
    CHECK(cg::tiled_partition<32>(tile).meta_group_rank() == self % Size / 32);
    if (tile.meta_group_rank() != again + 1) check_collectives(tile, members, Size);
    for (int round = 0; round <= tile.meta_group_rank(); round++) {
      shared[self] = self + round;
      tile.sync();
      CHECK(shared[self ^ (Size - 1)] == (self ^ (Size - 1)) + round);
      tile.sync();
    }
  }
}

__global__ void coalesced() {
  using namespace cooperative_groups;
  int self = this_thread_block().thread_rank(), members[32];
  auto near = [=](int t) { return t / 32 == self / 32; };
  check_lanes(coalesced_threads(), members, list_members(members, near));
  if (input(self) % 3) {
    coalesced_group active = coalesced_threads();
    int size = list_members(members, [=](int t) { return near(t) && input(t) % 3; });
    check_lanes(active, members, size);
    int first = active.thread_rank() / 4 * 4;
    coalesced_group four = tiled_partition(active, 4);
    CHECK(four.meta_group_rank() == first / 4 && four.meta_group_size() == (size + 3) / 4);
    check_lanes(four, members + first, size - first < 4 ? size - first : 4);
  }
}

__global__ void partitions() {
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  int self = threadIdx.x, members[32], label = input(self) % 5;
  auto near = [=](int t) { return t / 16 == self / 16; };
  auto side = cg::binary_partition(tile, self % 3 == 0);
  CHECK(side.meta_group_rank() == (self % 3 == 0) && side.meta_group_size() == 2);
  auto same_side = [=](int t) { return near(t) && (t % 3 == 0) == (self % 3 == 0); };
  check_lanes(side, members, list_members(members, same_side));
  auto peers = cg::labeled_partition(tile, label);
  auto same_label = [=](int t) { return near(t) && input(t) % 5 == label; };
  check_lanes(peers, members, list_members(members, same_label));
  unsigned labels = 0, earlier = 0;
  for (int t = self / 16 * 16; t < self / 16 * 16 + 16; t++) {
    labels |= 1 << input(t) % 5;
    if (t < members[0]) earlier = labels;
  }
  CHECK(peers.meta_group_size() == __popc(labels) && peers.meta_group_rank() == __popc(earlier));
}

__device__ int global_data[200];

__global__ void blocks_and_grids() {
  __shared__ int shared[101];
  auto block = cg::this_thread_block();
  cg::grid_group grid = cg::this_grid();
  CHECK(block.num_threads() == 40 && block.dim_threads().y == 5);
  CHECK(grid.num_blocks() == 6 && grid.dim_blocks().y == 3 && grid.group_dim().x == 2);
  CHECK(grid.block_rank() == blockIdx.y * 2 + blockIdx.x && grid.num_threads() == 240);
  CHECK(grid.thread_rank() == grid.block_rank() * 40 + threadIdx.y * 8 + threadIdx.x);
  CHECK(cg::tiled_partition(block, 16).size() == (block.thread_rank() < 32 ? 16 : 8));
  cg::invoke_one(block, [&] { shared[100] = -1; });
  cg::memcpy_async(block, shared, 100, global_data + 3, 150);
  cg::wait(block);
  CHECK(shared[99 - block.thread_rank()] == input(102 - block.thread_rank()) && shared[100] == -1);
  block.sync();
  cg::memcpy_async(block, (char*)shared + 1, (const char*)global_data, 43);
  cg::wait_prior<0>(block);
  CHECK(((char*)shared)[43 - block.thread_rank()] == ((char*)global_data)[42 - block.thread_rank()]);
  CHECK(shared[11] == input(14));
}

__global__ void grid_barrier(int first) {
  cg::grid_group grid = cg::this_grid();
  global_data[grid.thread_rank()] = first + grid.thread_rank();
  grid.sync();
  CHECK(global_data[191 - grid.thread_rank()] == first + 191 - grid.thread_rank());
}

int main() {
  int data[200];
  for (int i = 0; i < 200; i++) data[i] = input(i);
  cudaMemcpyToSymbol(global_data, data, sizeof data);
  bool ok = true;
  tiles<32><<<1, dim3(8, 4, 3)>>>(), ok &= passed("tiles of 32");
  tiles<8><<<1, 96>>>(), ok &= passed("tiles of 8");
  tiles<1><<<1, 96>>>(), ok &= passed("tiles of 1");
  large_tiles<64><<<1, 256>>>(), ok &= passed("tiles of 64");
  large_tiles<128><<<2, 256>>>(), ok &= passed("tiles of 128");
  coalesced<<<1, dim3(11, 10)>>>(), ok &= passed("coalesced groups");
  partitions<<<1, 96>>>(), ok &= passed("partitions");
  blocks_and_grids<<<dim3(2, 3), dim3(8, 5)>>>(), ok &= passed("blocks and grids");
  int first = 5000;
  void* arguments[] = {&first};
  cudaLaunchCooperativeKernel((void*)grid_barrier, 2, 96, arguments), ok &= passed("grid barrier");
  return !ok;
}
