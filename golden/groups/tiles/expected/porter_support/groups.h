// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Cooperative groups with CUDA's meaning: a warp is 32 threads, whatever the wavefront size.
// HIP's own lack reductions and scans, and their masks and coalesced groups span a wavefront.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#include "warp.h"

#ifndef PORTER_COOPERATIVE_GROUPS_THREAD_GROUP
#define PORTER_COOPERATIVE_GROUPS_THREAD_GROUP
#if defined(__CUDACC__) && !defined(__HIP__)
#include <cooperative_groups.h>
namespace porter {
namespace cooperative_groups { using namespace ::cooperative_groups; }
}
#else
namespace porter {
namespace cooperative_groups {}
}
#endif

#ifdef __HIP__
namespace porter {
namespace cooperative_groups {
// Any group, with its kind known only at run time.
class thread_group {
 public:
  enum class kind { lanes, warps, block, grid };
  __device__ thread_group(kind type, unsigned long long size, unsigned long long rank,
                          unsigned mask = 0, unsigned* arrivals = nullptr)
      : kind_(type), size_(size), rank_(rank), mask_(mask), arrivals_(arrivals) {}

  __device__ unsigned long long num_threads() const { return size_; }
  __device__ unsigned long long size() const { return size_; }
  __device__ unsigned long long thread_rank() const { return rank_; }
  __device__ __forceinline__ void sync() const {
    if (kind_ == kind::lanes) porter::syncwarp(mask_);
    else if (kind_ == kind::warps) sync_warps();
    else if (kind_ == kind::block) __syncthreads();
    else __ockl_grid_sync();
  }

  // The members in the caller's warp.
  __device__ unsigned member_lanes() const {
    if (kind_ == kind::lanes) return mask_;
    unsigned long long from_lane_0 = size_ - rank_ + porter::lane_id();
    return from_lane_0 < 32 ? (1u << from_lane_0) - 1 : ~0u;
  }

 private:
  // AMD GPUs have one barrier a block, so whole wavefronts count themselves in shared memory.
  __device__ void sync_warps() const {
    const unsigned size = size_;
    unsigned ticket =
        __hip_atomic_fetch_add(arrivals_, 1u, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
    while (__hip_atomic_load(arrivals_, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) -
               (ticket & -size) < size)
      __builtin_amdgcn_s_sleep(1);
  }

  kind kind_;
  unsigned long long size_, rank_;
  unsigned mask_;
  unsigned* arrivals_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};
  __device__ thread_block() : thread_group(kind::block, size(), thread_rank()) {}

  static __device__ void sync() { __syncthreads(); }
  static __device__ arrival_token barrier_arrive() { return {}; }
  static __device__ void barrier_wait(arrival_token&&) { __syncthreads(); }
  static __device__ unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static __device__ unsigned size() { return num_threads(); }
  static __device__ unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static __device__ dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static __device__ dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static __device__ dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static __device__ dim3 group_dim() { return dim_threads(); }
};

__device__ inline thread_block this_thread_block() { return {}; }

template <class Group>
__device__ void sync(const Group& group) { group.sync(); }
template <class Group>
__device__ auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__device__ auto group_size(const Group& group) -> decltype(group.num_threads()) {
  return group.num_threads();
}
}  // namespace cooperative_groups
}  // namespace porter
#endif
#endif

#ifndef PORTER_COOPERATIVE_GROUPS_PARTITION
#define PORTER_COOPERATIVE_GROUPS_PARTITION
#ifdef __HIP__
namespace porter {
namespace cooperative_groups {
namespace details {
// One of the parts that a larger group was cut into.
class partition : public thread_group {
 public:
  __device__ partition(const thread_group& members, unsigned meta_rank, unsigned meta_size)
      : thread_group(members), meta_rank_(meta_rank), meta_size_(meta_size) {}
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }

 private:
  unsigned meta_rank_, meta_size_;
};

__device__ inline thread_group group_of_lanes(unsigned mask) {
  unsigned below = (1u << porter::lane_id()) - 1;
  return thread_group(thread_group::kind::lanes, __popc(mask), __popc(mask & below), mask);
}

// Moves a value of any trivially copyable type from a lane of the warp, a word at a time.
template <class T>
__device__ __forceinline__ T from_lane(unsigned mask, T value, unsigned lane) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (unsigned& word : words) word = porter::shfl_sync(mask, word, lane);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// Votes in a group within one warp. The group turns masks of lanes into masks of its own ranks.
template <class Group>
class votes {
 public:
  __device__ int any(int predicate) const { return porter::ballot_sync(lanes(), predicate) != 0; }
  __device__ int all(int predicate) const { return porter::ballot_sync(lanes(), !predicate) == 0; }
  __device__ unsigned ballot(int predicate) const {
    return group().ranks_of(porter::ballot_sync(lanes(), predicate));
  }
  template <class T>
  __device__ unsigned match_any(T value) const {
    return group().ranks_of(porter::match_any_sync(lanes(), value));
  }
  template <class T>
  __device__ unsigned match_all(T value, int& same) const {
    return group().ranks_of(porter::match_all_sync(lanes(), value, &same));
  }

 private:
  __device__ const Group& group() const { return static_cast<const Group&>(*this); }
  __device__ unsigned lanes() const { return group().member_lanes(); }
};
}  // namespace details
}  // namespace cooperative_groups
}  // namespace porter
#endif
#endif

#ifndef PORTER_COOPERATIVE_GROUPS_COALESCED_GROUP
#define PORTER_COOPERATIVE_GROUPS_COALESCED_GROUP
#ifdef __HIP__
namespace porter {
namespace cooperative_groups {
// Any threads of one 32-thread warp.
class coalesced_group : public details::partition, public details::votes<coalesced_group> {
 public:
  __device__ explicit coalesced_group(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
      : partition(details::group_of_lanes(mask), meta_rank, meta_size) {}

  __device__ unsigned num_threads() const { return partition::size(); }
  __device__ unsigned size() const { return partition::size(); }
  __device__ unsigned thread_rank() const { return partition::thread_rank(); }

  template <class T>
  __device__ T shfl(T value, int rank) const {
    return details::from_lane(member_lanes(), value, lane_of(rank & 31));
  }
  template <class T>
  __device__ T shfl_up(T value, unsigned delta) const {
    return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class T>
  __device__ T shfl_down(T value, unsigned delta) const {
    return shfl(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }

  __device__ unsigned lane_of(unsigned rank) const {
    unsigned lane = 0;
    for (unsigned step = 16; step; step /= 2)
      if (__popc(member_lanes() & ((1u << (lane + step)) - 1)) <= rank) lane += step;
    return lane;
  }
  __device__ unsigned ranks_of(unsigned lanes) const {
    unsigned ranks = 0, rank = 0;
    for (unsigned rest = member_lanes(); rest; rest &= rest - 1, ++rank)
      if (lanes & rest & -rest) ranks |= 1u << rank;
    return ranks;
  }
};

__device__ __forceinline__ coalesced_group coalesced_threads() {
  return coalesced_group(porter::activemask());
}
}  // namespace cooperative_groups
}  // namespace porter
#endif
#endif

#ifndef PORTER_COOPERATIVE_GROUPS_THREAD_BLOCK_TILE
#define PORTER_COOPERATIVE_GROUPS_THREAD_BLOCK_TILE
#ifdef __HIP__
namespace porter {
namespace cooperative_groups {
namespace details {
template <unsigned Size>
class sized_tile : public partition {
  static_assert(Size && !(Size & (Size - 1)) && Size <= 1024, "a tile's size is a power of two");

 public:
  using partition::partition;
  static __host__ __device__ constexpr unsigned num_threads() { return Size; }
  static __host__ __device__ constexpr unsigned size() { return Size; }
  static __device__ unsigned thread_rank() { return thread_block::thread_rank() % Size; }
};

template <unsigned Size, bool WithinWarp = (Size <= 32)>
class tile : public sized_tile<Size>, public votes<tile<Size>> {
 public:
  __device__ tile(const thread_group&, unsigned meta_rank, unsigned meta_size)
      : sized_tile<Size>({thread_group::kind::lanes, Size, rank(), member_lanes()}, meta_rank,
                         meta_size) {}

  static __device__ void sync() { porter::syncwarp(member_lanes()); }
  template <class T>
  __device__ T shfl(T value, int source) const {
    return from_lane(member_lanes(), value, first_lane() + (source & (Size - 1)));
  }
  template <class T>
  __device__ T shfl_up(T value, unsigned delta) const {
    return shfl(value, delta % 32 <= rank() ? rank() - delta % 32 : rank());
  }
  template <class T>
  __device__ T shfl_down(T value, unsigned delta) const {
    return shfl(value, rank() + delta % 32 < Size ? rank() + delta % 32 : rank());
  }
  template <class T>
  __device__ T shfl_xor(T value, unsigned bits) const {
    unsigned lane = porter::lane_id() ^ bits % 32;
    return from_lane(member_lanes(), value, lane < first_lane() + Size ? lane : porter::lane_id());
  }

  static __device__ unsigned member_lanes() { return ~0u >> (32 - Size) << first_lane(); }
  static __device__ unsigned ranks_of(unsigned lanes) { return lanes >> first_lane(); }

 private:
  static __device__ unsigned rank() { return porter::lane_id() % Size; }
  static __device__ unsigned first_lane() { return porter::lane_id() & 31 & -Size; }
};

// A tile of several warps, which meet in shared memory.
template <unsigned Size>
class tile<Size, false> : public sized_tile<Size> {
 public:
  __device__ tile(const thread_group& parent, unsigned meta_rank, unsigned meta_size)
      : sized_tile<Size>(members(parent), meta_rank, meta_size) {}

  // As in CUDA, every thread must name the same source.
  template <class T>
  __device__ T shfl(T value, int source) const {
    unsigned rank = source & (Size - 1);
    return fold_warps(value, rank % 32, rank / 32, rank / 32 + 1, [](T a, T) { return a; });
  }
  __device__ int any(int predicate) const {
    auto either = [](unsigned a, unsigned b) { return a | b; };
    return fold_warps(porter::ballot_sync(~0u, predicate), 0, 0, Size / 32, either) != 0;
  }
  __device__ int all(int predicate) const { return !any(!predicate); }

  // Combines what `lane` holds in the tile's warps from `first` up to `last`.
  template <class T, class Op>
  __device__ T fold_warps(T value, unsigned lane, unsigned first, unsigned last, Op op) const {
    alignas(T) __shared__ char storage[32 * sizeof(T)];
    T* slots = reinterpret_cast<T*>(storage) + thread_block::thread_rank() / Size * (Size / 32);
    if (porter::lane_id() == lane) slots[this->thread_rank() / 32] = value;
    this->sync();
    T result = slots[first];
    for (unsigned warp = first + 1; warp < last; ++warp) result = op(result, slots[warp]);
    this->sync();
    return result;
  }

 private:
  static __device__ thread_group members(const thread_group& parent) {
    __shared__ unsigned arrivals[1024 / Size];
    unsigned* own = arrivals + thread_block::thread_rank() / Size;
    unsigned rank = thread_block::thread_rank() % Size;
    if (parent.size() == Size) return parent;
    parent.sync();  // An earlier tile of this size may still be counting.
    if (rank == 0) *own = 0;
    parent.sync();
    return thread_group(thread_group::kind::warps, Size, rank, 0, own);
  }
};
}  // namespace details

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  __device__ explicit thread_block_tile(const Parent& parent)
      : thread_block_tile<Size, void>(parent, parent.thread_rank() / Size,
                                      (parent.size() + Size - 1) / Size) {}
};
template <unsigned Size>
class thread_block_tile<Size, void> : public details::tile<Size> {
 public:
  using details::tile<Size>::tile;
};

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(parent);
}
__device__ inline thread_block_tile<1> this_thread() { return {thread_block(), 0, 1}; }

// Large tiles bring their own shared memory, so this holds nothing.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};
template <unsigned MaxBlockSize>
__device__ thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) { return {}; }
}  // namespace cooperative_groups
}  // namespace porter
#endif
#endif

#ifndef PORTER_COOPERATIVE_GROUPS_TILES_OF_ANY_SIZE
#define PORTER_COOPERATIVE_GROUPS_TILES_OF_ANY_SIZE
#ifdef __HIP__
namespace porter {
namespace cooperative_groups {
__device__ inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  const coalesced_group warp(parent.member_lanes());
  unsigned first = warp.thread_rank() / size * size;
  unsigned lanes = warp.member_lanes() & ~0u << warp.lane_of(first);
  if (first + size < warp.size()) lanes &= (1u << warp.lane_of(first + size)) - 1;
  return coalesced_group(lanes, parent.thread_rank() / size, (parent.size() + size - 1) / size);
}
}  // namespace cooperative_groups
}  // namespace porter
#endif
#endif

#ifndef PORTER_COOPERATIVE_GROUPS_PLUS
#define PORTER_COOPERATIVE_GROUPS_PLUS
#ifdef __HIP__
namespace porter {
namespace cooperative_groups {
template <class T>
struct plus {
  __device__ T operator()(T a, T b) const { return a + b; }
};
template <class T>
struct less {
  __device__ T operator()(T a, T b) const { return b < a ? b : a; }
};
template <class T>
struct greater {
  __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};
template <class T>
struct bit_and {
  __device__ T operator()(T a, T b) const { return a & b; }
};
template <class T>
struct bit_or {
  __device__ T operator()(T a, T b) const { return a | b; }
};
template <class T>
struct bit_xor {
  __device__ T operator()(T a, T b) const { return a ^ b; }
};
}  // namespace cooperative_groups
}  // namespace porter
#endif
#endif

#ifndef PORTER_COOPERATIVE_GROUPS_INCLUSIVE_SCAN
#define PORTER_COOPERATIVE_GROUPS_INCLUSIVE_SCAN
#if defined(__CUDACC__) && !defined(__HIP__)
#include <cooperative_groups/scan.h>
#elif defined(__HIP__)
namespace porter {
namespace cooperative_groups {
namespace details {
// Operands come in CUDA's order, which decides how floating-point sums round.
template <class Group, class T, class Op>
__device__ auto scan(const Group& group, T value, Op& op, T* before = nullptr)
    -> decltype(group.shfl_up(value, 1)) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    T earlier = group.shfl_up(value, delta);
    if (delta <= group.thread_rank()) value = op(value, earlier);
  }
  if (before) *before = group.shfl_up(value, 1);
  return value;
}

template <unsigned Size, class T, class Op>
__device__ T scan(const tile<Size, false>& group, T value, Op& op, T* before = nullptr) {
  const auto warp = thread_block_tile<32>(group, 0, 1);
  value = scan(warp, value, op);
  T earlier = group.fold_warps(value, 31, 0, group.thread_rank() / 32, op);
  if (group.thread_rank() >= 32) value = op(earlier, value);
  if (before) {
    *before = warp.shfl_up(value, 1);
    if (warp.thread_rank() == 0) *before = earlier;
  }
  return value;
}
}  // namespace details

template <class Group, class T, class Op = plus<T>>
__device__ auto inclusive_scan(const Group& group, T value, Op op = Op())
    -> decltype(group.meta_group_rank(), op(value, value)) {
  return details::scan(group, value, op);
}

template <class Group, class T, class Op = plus<T>>
__device__ auto exclusive_scan(const Group& group, T value, Op op = Op())
    -> decltype(group.meta_group_rank(), op(value, value)) {
  T before = value;
  details::scan(group, value, op, &before);
  return group.thread_rank() == 0 ? T{} : before;
}
}  // namespace cooperative_groups
}  // namespace porter
#endif
#endif

#ifndef PORTER_COOPERATIVE_GROUPS_REDUCE
#define PORTER_COOPERATIVE_GROUPS_REDUCE
#if defined(__CUDACC__) && !defined(__HIP__)
#include <cooperative_groups/reduce.h>
#elif defined(__HIP__)
namespace porter {
namespace cooperative_groups {
// Operands come in CUDA's order, which decides how floating-point sums round.
template <unsigned Size, class T, class Op>
__device__ auto reduce(const details::tile<Size, true>& group, T value, Op op)
    -> decltype(op(value, value)) {
  for (unsigned bit = Size / 2; bit; bit /= 2) value = op(value, group.shfl_xor(value, bit));
  return value;
}

template <unsigned Size, class T, class Op>
__device__ auto reduce(const details::tile<Size, false>& group, T value, Op op)
    -> decltype(op(value, value)) {
  value = cooperative_groups::reduce(thread_block_tile<32>(group, 0, 1), value, op);
  return group.fold_warps(value, 0, 0, Size / 32, op);
}

template <class T, class Op>
__device__ auto reduce(const coalesced_group& group, T value, Op op) -> decltype(op(value, value)) {
  if (group.size() == 32) return cooperative_groups::reduce(thread_block_tile<32>(group, 0, 1), value, op);
  return group.shfl(cooperative_groups::inclusive_scan(group, value, op), group.size() - 1);
}
}  // namespace cooperative_groups
}  // namespace porter
#endif
#endif
