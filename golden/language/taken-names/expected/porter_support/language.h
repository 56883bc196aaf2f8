// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// C++ that nvcc accepts and clang does not.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_LANGUAGE_MASK1
#define PORTER_LANGUAGE_MASK1
// HIP's header leaves this defined, and the project has a use for the name.
#undef MASK1
#endif
