#include "limits.cuh"

int brightest() { return clamped(300); }
