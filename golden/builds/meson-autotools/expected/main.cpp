#include <hip/hip_runtime.h>

void launch(int* out);

int main() {
  int* out = nullptr;
  hipMalloc((void**)&out, sizeof(int));
  launch(out);
}
