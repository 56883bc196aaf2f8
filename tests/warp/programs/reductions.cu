// Reductions that --warp native must widen, at block sizes that fill and half fill wavefronts.
#include <cuda_runtime.h>
#include <algorithm>
#include <climits>
#include <cstdio>

#define WARP_SIZE 32
#define FULL_MASK 0xffffffffu
constexpr int N = 3001, ROWS = 13, COLS = 203;

__inline__ __device__ int warpReduceSum(int val) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    val += __shfl_down_sync(FULL_MASK, val, offset);
  return val;
}

__inline__ __device__ int blockReduceSum(int val) {
  static __shared__ int shared[32];
  int lane = threadIdx.x % warpSize;
  int wid = threadIdx.x / warpSize;
  val = warpReduceSum(val);
  if (lane == 0) shared[wid] = val;
  __syncthreads();
  val = (threadIdx.x < blockDim.x / warpSize) ? shared[lane] : 0;
  if (wid == 0) val = warpReduceSum(val);
  return val;
}

__global__ void twoStage(const int* in, int* out, int n) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    sum += in[i];
  sum = blockReduceSum(sum);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

__global__ void warpAtomic(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = i < n ? in[i] : 0;
  sum = warpReduceSum(sum);
  if ((threadIdx.x & (warpSize - 1)) == 0) atomicAdd(out, sum);
}

template <typename T> __device__ T warpMax(T v) {
#pragma unroll
  for (int m = WARP_SIZE / 2; m >= 1; m >>= 1) v = max(v, __shfl_xor_sync(FULL_MASK, v, m, WARP_SIZE));
  return v;
}

// All values are negative, so a missing half that read as zero would win.
template <typename T, int BLOCK> __global__ void everyThreadMax(const T* in, T* out, int n) {
  constexpr int WARPS = BLOCK / WARP_SIZE;
  __shared__ T best[WARPS];
  const int tid = threadIdx.x, lane = tid & 31, warp = tid >> 5;
  T v = INT_MIN;
  for (int i = tid; i < n; i += BLOCK) v = max(v, -in[i]);
  v = warpMax(v);
  if (!lane) best[warp] = v;
  __syncthreads();
  v = INT_MIN;
  if (lane < WARPS) v = best[lane];
  out[tid] = warpMax(v);
}

__device__ void unrolledSum(float& v) {
  v += __shfl_down_sync(~0u, v, 16);
  v += __shfl_down_sync(~0u, v, 8);
  v += __shfl_down_sync(~0u, v, 4);
  v += __shfl_down_sync(~0u, v, 2);
  v += __shfl_down_sync(~0u, v, 1);
}

__device__ int laneId() { return threadIdx.x % WARP_SIZE; }

__global__ void serialTail(const int* in, int* out, int rows) {
  __shared__ float sums[WARP_SIZE];
  __shared__ float mean;
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    float v = 0.0f;
    for (int c = threadIdx.x; c < COLS; c += blockDim.x) v += in[row * COLS + c];
    unrolledSum(v);
    if (laneId() == 0) sums[threadIdx.x / WARP_SIZE] = v;
    __syncthreads();
    if (threadIdx.x == 0) {
      float total = 0;
      for (int w = 0; w < (blockDim.x + WARP_SIZE - 1) / WARP_SIZE; ++w) total += sums[w];
      mean = total;
    }
    __syncthreads();
    if (threadIdx.x == 7) out[row] = mean;
  }
}

typedef unsigned int index_t;
#define SQUARE(x) ((x) * (x))

// The lane comes from the index in the grid, and one thread finishes in place.
template <class T> __global__ void inPlaceTail(const T* in, T* out, int n) {
  extern __shared__ int dynamic[];
  const index_t i = blockIdx.x * blockDim.x + threadIdx.x, tid = threadIdx.x;
  int v = i < n ? SQUARE(in[i] % 9) : (T)(0);
  v = warpReduceSum(v);
  if (i % WARP_SIZE == 0) dynamic[tid / WARP_SIZE] = v;
  __syncthreads();
  if (tid == 0) {
    int sum = dynamic[tid];
    for (int w = 1; w < blockDim.x / WARP_SIZE; w++) sum += dynamic[w];
    dynamic[0] = sum;
  }
  __syncthreads();
  if (tid == 100) atomicAdd(out, dynamic[0]);
}

__device__ int warpLeast(int v) {
  for (int d = 16; d; d >>= 1) {
    int other = __shfl_xor_sync(FULL_MASK, v, d);
    if (v > other) v = other;
  }
  return v;
}

// Lanes with no slot of their own take the first warp's.
__global__ void paddedWithFirst(const int* in, int* out) {
  __shared__ int least[32];
  const int lane = threadIdx.x % 32, v = warpLeast(in[threadIdx.x]);
  if (lane == 0) least[threadIdx.x / 32] = v;
  __syncthreads();
  out[threadIdx.x] = warpLeast(lane < blockDim.x / 32 ? least[lane] : least[0]);
}

// One warp for each row of a sparse matrix, over a grid-stride loop.
__global__ void sparseRows(const int* starts, const int* in, int* out, int rows) {
  const int thread = blockDim.x * blockIdx.x + threadIdx.x, lane = threadIdx.x & (WARP_SIZE - 1);
  for (int row = thread / WARP_SIZE; row < rows; row += gridDim.x * blockDim.x / WARP_SIZE) {
    int sum = 0;
    for (int j = starts[row] + lane; j < starts[row + 1]; j += WARP_SIZE) sum += in[j];
    sum = warpReduceSum(sum);
    if (lane == 0) out[row] = sum;
  }
}

// Rows of a (32, 3) block; the result goes back to every lane.
__global__ void subtractMinimum(const int* in, int* out, int rows) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  const int* x = in + row * COLS;
  int low = INT_MAX;
  for (int c = threadIdx.x; c < COLS; c += blockDim.x) low = min(low, x[c]);
  for (int d = 1; d < 32; d *= 2) {
    int other = __shfl_down_sync(0xffffffff, low, d);
    low = min(other, low);
  }
  low = __shfl_sync(0xffffffff, low, 0);
  for (int c = threadIdx.x; c < COLS; c += 32) out[row * COLS + c] = x[c] - low;
}

// Only a block of 32 warps has no lane that takes the padding, which is above every value here.
__global__ void paddedWithZero(const int* in, int* out) {
  __shared__ int best[32];
  int v = -in[threadIdx.x];
  for (int d = 16; d; d /= 2) v = max(v, __shfl_xor_sync(FULL_MASK, v, d));
  if (threadIdx.x % 32 == 0) best[threadIdx.x >> 5] = v;
  __syncthreads();
  v = threadIdx.x < blockDim.x / 32 ? best[threadIdx.x % 32] : 0;
  for (int d = 16; d; d /= 2) v = max(v, __shfl_xor_sync(FULL_MASK, v, d));
  if (threadIdx.x == 0) *out = v;
}

#define DOWN(v, d) __shfl_down_sync(FULL_MASK, v, d)

// Its launch hides the block, which may have rows. Each row has a total of its own.
__global__ void anyBlock(const int* in, int* out) {
  int v = in[threadIdx.y * blockDim.x + threadIdx.x];
  for (int d = 16; d > 0; d /= 2) {
#if CUDART_VERSION >= 9000
    v += DOWN(v, d);
#else
    v += __shfl_down(v, d);
#endif
  }
  if ((threadIdx.x & 31) == 0) atomicAdd(out + threadIdx.y, v);
}

int failures = 0;
void expect(const char* name, bool ok) {
  if (!ok) failures++, printf("%s is wrong\n", name);
}

int main() {
  int *in, *out, *starts, total = 0, least = INT_MAX, rowSums[ROWS] = {};
  cudaMallocManaged(&in, N * sizeof(int));
  cudaMallocManaged(&out, N * sizeof(int));
  cudaMallocManaged(&starts, (ROWS + 1) * sizeof(int));
  for (int i = 0; i < N; i++) total += in[i] = 5 + (i + 70) * 7919 % 10007, least = std::min(least, in[i]);
  for (int i = 0; i < ROWS * COLS; i++) rowSums[i / COLS] += in[i];
  for (int r = 0; r <= ROWS; r++) starts[r] = r * r * 11;

  for (int threads : {32, 64, 96, 160, 1024}) {
    out[0] = out[1] = 0;
    twoStage<<<2, threads>>>(in, out, N);
    warpAtomic<<<(N + threads - 1) / threads, threads>>>(in, out + 1, N);
    serialTail<<<2, threads>>>(in, out + 2, ROWS);
    paddedWithFirst<<<1, threads>>>(in, out + 100);
    paddedWithZero<<<1, threads>>>(in, out + 99);
    cudaDeviceSynchronize();
    expect("paddedWithZero", out[99] == (threads < 1024 ? 0 : -out[100]));
    expect("paddedWithFirst", out[99 + threads] == *std::min_element(in, in + threads));
    expect("twoStage", out[0] == total);
    expect("warpAtomic", out[1] == total);
    expect("serialTail", std::equal(rowSums, rowSums + ROWS, out + 2));
  }
  for (dim3 shape : {dim3(96), dim3(256), dim3(32, 3), dim3(96, 2)}) {
    std::fill(out, out + 3, 0);
    anyBlock<<<1, shape>>>(in, out);
    cudaDeviceSynchronize();
    for (unsigned i = 0; i < shape.x * shape.y; i++) out[i / shape.x] -= in[i];
    expect("anyBlock", std::count(out, out + 3, 0) == 3);
  }
  everyThreadMax<int, 96><<<1, 96>>>(in, out, N);
  everyThreadMax<int, 256><<<1, dim3(256)>>>(in, out + 96, N);
  cudaDeviceSynchronize();
  expect("everyThreadMax", std::count(out, out + 352, -least) == 352);

  out[0] = 0;
  for (int i = 0; i < N; i++) out[0] -= SQUARE(in[i] % 9);
  inPlaceTail<<<(N + 191) / 192, 192, 6 * sizeof(int)>>>(in, out, N);
  cudaDeviceSynchronize();
  expect("inPlaceTail", out[0] == 0);

  sparseRows<<<2, 96>>>(starts, in, out, ROWS);
  cudaDeviceSynchronize();
  for (int r = 0; r < ROWS; r++) {
    for (int j = starts[r]; j < starts[r + 1]; j++) out[r] -= in[j];
    expect("sparseRows", out[r] == 0);
  }
  dim3 block(32, 3);
  subtractMinimum<<<(ROWS + 2) / 3, block>>>(in, out, ROWS);
  cudaDeviceSynchronize();
  for (int i = 0; i < ROWS * COLS; i++) {
    const int* row = in + i / COLS * COLS;
    expect("subtractMinimum", out[i] == in[i] - *std::min_element(row, row + COLS));
  }
  puts(failures ? "FAIL" : "PASS");
  return failures != 0;
}
