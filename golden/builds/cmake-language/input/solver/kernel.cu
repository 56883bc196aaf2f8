__global__ void fill(int *p) { *p = 1; }

void launch(int *p) { fill<<<1, 64>>>(p); }
