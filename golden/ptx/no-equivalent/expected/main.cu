#include <hip/hip_runtime.h>

__global__ void load_tile(unsigned address, unsigned* out) {
  unsigned tile;
  asm("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(tile) : "r"(address));
  *out = tile;
}

inline void relax() { asm volatile("nop"); }
