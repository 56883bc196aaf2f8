#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>

void check(cudaError_t status) {
  if (status) puts(cudaGetErrorString(status));
}

void check(CUresult status) {
  const char* text;
  if (status && cuGetErrorString(status, &text) == CUDA_SUCCESS) puts(text);
}

struct Arena {
  CUdeviceptr base, ends[2];
  size_t used;
};

CUdeviceptr take(Arena& arena, const float* values, size_t bytes) {
  CUdeviceptr next = arena.base + arena.used;
  check(cuMemcpyHtoD(next, values, bytes));
  check(cuMemcpy(arena.ends[1] - bytes, next, bytes));
  next += bytes >> 1;
  arena.used = next - arena.base;
  return next;
}

float* elsewhere(float* next) { return next + 1; }

CUcontext open(CUdevice device, CUmemAllocationProp* memory) {
  memory->requestedHandleTypes = CU_MEM_HANDLE_TYPE_NONE;
  CUcontext context;
  CUctxCreateParams parameters = {};
  check(cuCtxCreate(&context, &parameters, CU_CTX_SCHED_AUTO, device));
  return context;
}
