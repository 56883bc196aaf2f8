#include <cuda_runtime.h>

void launch(int* out);

int main() {
  int* out = nullptr;
  cudaMalloc((void**)&out, sizeof(int));
  launch(out);
}
