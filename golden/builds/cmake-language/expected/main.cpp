#include <hip/hip_runtime_api.h>

void launch(int *p);

int main() {
  launch(nullptr);
  return hipDeviceSynchronize();
}
