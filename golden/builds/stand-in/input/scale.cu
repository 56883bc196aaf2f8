static __constant__ int factor;

__global__ void scale(int* value) { *value *= factor; }

void set_factor(int value) { cudaMemcpyToSymbol(factor, &value, sizeof value); }
