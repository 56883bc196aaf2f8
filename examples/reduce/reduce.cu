// Sums each row of a matrix, one warp a row. Renamed and no more, it is wrong on 64 lanes.
#include <cstdio>
#include <cuda_runtime.h>

__global__ void row_sums(const int* matrix, int* sums, int columns) {
  int row = threadIdx.x / 32, lane = threadIdx.x % 32, sum = 0;
  for (int column = lane; column < columns; column += warpSize)
    sum += matrix[row * columns + column];
  for (int offset = 16; offset > 0; offset /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (lane == 0) sums[row] = sum;
}

int main() {
  const int rows = 4, columns = 100;
  int *matrix, *sums, wrong = 0;
  cudaMallocManaged(&matrix, rows * columns * sizeof(int));
  cudaMallocManaged(&sums, rows * sizeof(int));
  for (int i = 0; i < rows * columns; i++) matrix[i] = i / columns + 1;
  row_sums<<<1, rows * 32>>>(matrix, sums, columns);
  cudaDeviceSynchronize();
  for (int row = 0; row < rows; row++) wrong += sums[row] != (row + 1) * columns;
  puts(wrong ? "FAIL" : "PASS");
  return wrong;
}
