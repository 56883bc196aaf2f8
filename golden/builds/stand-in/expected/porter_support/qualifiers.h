// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// The qualifiers that CUDA's headers give to a host compiler, and HIP's do not. For C and C++.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_QUALIFIERS_ALIGN
#define PORTER_QUALIFIERS_ALIGN
#if !defined(__HIP__) && !defined(__align__)
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#endif
