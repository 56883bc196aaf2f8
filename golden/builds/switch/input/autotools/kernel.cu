#include "../kernel.cu"
