#include <cuda_bf16.h>

unsigned long weight_bytes() { return sizeof(__nv_bfloat16); }
