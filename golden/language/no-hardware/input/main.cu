#include <cuda_runtime.h>

__global__ void child() {}

__global__ void parent(float* out, cudaTextureObject_t image, float4* wide) {
  *out = tex2D<float>(image, 0.5f, 0.5f);
  child<<<1, 64>>>();
  cudaMemsetAsync(out, 0, sizeof(float));
  atomicExch(wide, make_float4(0, 0, 0, 0));
  atomicExch(out, 1.f);
}

unsigned low_bits(cudaTextureObject_t image) { return image & 0xffff; }
