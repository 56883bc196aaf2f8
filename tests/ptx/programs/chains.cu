// Carry chains that pass between the statements of one function, and an asm that traps.
#include <cstdio>

__global__ void sums(unsigned* wrong) {
  const unsigned __int128 big = ~(unsigned __int128)0 >> threadIdx.x;
  const unsigned __int128 small = (unsigned __int128)threadIdx.x << threadIdx.x;
  unsigned sum[4], difference[4];
#pragma unroll
  for (int i = 0; i < 4; i++) {
    sum[i] = difference[i] = unsigned(small >> 32 * i);
  }
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(sum[0]) : "r"(unsigned(big)));
  for (int i = 1; i < 4; i++)
    asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(sum[i]) : "r"(unsigned(big >> 32 * i)));
  asm volatile("sub.cc.u32 %0, %0, %1;" : "+r"(difference[0]) : "r"(unsigned(big)));
  for (int i = 1; i < 4; i++) {
    asm volatile("subc.cc.u32 %0, %0, %1;" : "+r"(difference[i]) : "r"(unsigned(big >> 32 * i)));
  }
  for (int i = 0; i < 4; i++) {
    atomicAdd(wrong, sum[i] != unsigned((small + big) >> 32 * i));
    atomicAdd(wrong, difference[i] != unsigned((small - big) >> 32 * i));
  }

  // The flag is set when nothing is borrowed.
  unsigned flag;
  unsigned long long wide = threadIdx.x;
  asm("sub.cc.u64 %0, %0, 5; addc.u32 %1, 0, 0;" : "+l"(wide), "=r"(flag));
  atomicAdd(wrong, wide != threadIdx.x - 5ull || flag != (threadIdx.x >= 5));
  asm("add.cc.u32 %0, %2, -5; subc.u64 %1, 9, 2;" : "=r"(flag), "=l"(wide) : "r"(threadIdx.x));
  atomicAdd(wrong, wide != (threadIdx.x >= 5 ? 7 : 6));
}

__global__ void stops() { asm("trap;"); }

int main() {
  unsigned* wrong;
  cudaMallocManaged(&wrong, sizeof *wrong);
  *wrong = 0;
  sums<<<1, 128>>>(wrong);
  cudaDeviceSynchronize();
  puts(*wrong ? "FAIL" : "PASS");
  fflush(stdout);
  stops<<<1, 1>>>();
  cudaDeviceSynchronize();
  puts("the trap was passed");
}
