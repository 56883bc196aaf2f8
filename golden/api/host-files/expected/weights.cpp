#include <hip/hip_bf16.h>

unsigned long weight_bytes() { return sizeof(__hip_bfloat16); }
