#include <hip/hip_runtime.h>
#include <stdio.h>
#include "porter_support/runtime.h"

void check(hipError_t status) {
  if (status) puts(hipGetErrorString(status));
}

#if 0  // In HIP, the other check takes the same types.
void check(hipError_t status) {
  const char* text;
  if (status && hipDrvGetErrorString(status, &text) == hipSuccess) puts(text);
}
#endif

struct Arena {
  hipDeviceptr_t base, ends[2];
  size_t used;
};

hipDeviceptr_t take(Arena& arena, const float* values, size_t bytes) {
  hipDeviceptr_t next = static_cast<char*>(arena.base) + arena.used;
  check(hipMemcpyHtoD(next, (void*)values, bytes));
  check(hipMemcpy(static_cast<char*>(arena.ends[1]) - bytes, next, bytes, hipMemcpyDefault));
  next = static_cast<char*>(next) + (bytes >> 1);
  arena.used = static_cast<char*>(next) - static_cast<char*>(arena.base);
  return next;
}

float* elsewhere(float* next) { return next + 1; }

hipCtx_t open(hipDevice_t device, hipMemAllocationProp* memory) {
  memory->requestedHandleType = hipMemHandleTypeNone;
  hipCtx_t context;
  porter::CtxCreateParams parameters = {};
  check(porter::ctxCreate(&context, &parameters, hipDeviceScheduleAuto, device));
  return context;
}
