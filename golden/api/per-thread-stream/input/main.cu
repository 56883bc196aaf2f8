__constant__ int limit;
__device__ int* where;

int main() {
  int value = 7, *address = nullptr;
  cudaMemcpyToSymbol(limit, &value, sizeof value);
  cudaMemcpyToSymbolAsync(where, &address, sizeof address);
  cudaMemcpyFromSymbolAsync(&value, limit, sizeof value, 0, cudaMemcpyDeviceToHost);
  return cudaMemcpyFromSymbol(&value, limit, sizeof value);
}
