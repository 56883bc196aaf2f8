#include <hip/hip_runtime.h>
#include <cstdio>
// «”\
int release(void* p) { return hipFree(p); }
const char* fine = "“ú–{\"Œê"; int other = hipDeviceReset();
void show() { printf("%d •\", cudaDeviceReset(), "ms"); }
