// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// C++ that nvcc accepts and clang does not.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_LANGUAGE_PORTER_INLINE_ON_DEVICE
#define PORTER_LANGUAGE_PORTER_INLINE_ON_DEVICE
// clang checks what an inline function calls only if a kernel reaches it.
#ifdef __HIP_DEVICE_COMPILE__
#define PORTER_INLINE_ON_DEVICE inline
#else
#define PORTER_INLINE_ON_DEVICE
#endif
#endif

#ifndef PORTER_LANGUAGE_BOOL
#define PORTER_LANGUAGE_BOOL
// gcc's <stdbool.h> gives C++ this name under every standard, and clang's only under gnu++.
#ifndef _Bool
#define _Bool bool
#endif
#endif
