__global__ void fill(int *p) { *p = 1; }

int main() {
  fill<<<1, 64>>>(nullptr);
  return cudaDeviceSynchronize();
}
