#include <hip/hip_runtime.h>
#include "porter_support/runtime.h"
__constant__ int limit;
__device__ int* where;

int main() {
  int value = 7, *address = nullptr;
  hipMemcpyToSymbol(limit, &value, sizeof value);
  hipMemcpyToSymbolAsync(where, &address, sizeof address, 0, hipMemcpyHostToDevice);
  hipMemcpyFromSymbolAsync(&value, limit, sizeof value, 0, hipMemcpyDeviceToHost);
  return hipMemcpyFromSymbol(&value, limit, sizeof value);
}
