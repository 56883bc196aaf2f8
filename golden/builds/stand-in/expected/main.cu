#include <hip/hip_runtime.h>
void set_factor(int value);

int main() { set_factor(7); }
