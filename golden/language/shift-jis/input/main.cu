#include <cstdio>
// «”\
int release(void* p) { return cudaFree(p); }
const char* fine = "“ú–{\"Œê"; int other = cudaDeviceReset();
void show() { printf("%d •\", cudaDeviceReset(), "ms"); }
