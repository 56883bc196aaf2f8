// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Parts of CUDA's runtime and driver APIs that HIP spells differently, or lacks in ROCm 6.4.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_RUNTIME_PERTHREADSYMBOLS
#define PORTER_RUNTIME_PERTHREADSYMBOLS
// With a default stream for each thread, HIP's symbol copies lose the forms that take the variable.
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
template <class T>
hipError_t hipMemcpyToSymbol_spt(const T& symbol, const void* from, size_t bytes,
    size_t offset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol_spt((const void*)&symbol, from, bytes, offset, kind);
}
template <class T>
hipError_t hipMemcpyFromSymbol_spt(void* to, const T& symbol, size_t bytes,
    size_t offset = 0, hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol_spt(to, (const void*)&symbol, bytes, offset, kind);
}
template <class T>
hipError_t hipMemcpyToSymbolAsync_spt(const T& symbol, const void* from, size_t bytes,
    size_t offset, hipMemcpyKind kind, hipStream_t stream = hipStreamPerThread) {
  return hipMemcpyToSymbolAsync_spt((const void*)&symbol, from, bytes, offset, kind, stream);
}
template <class T>
hipError_t hipMemcpyFromSymbolAsync_spt(void* to, const T& symbol, size_t bytes,
    size_t offset, hipMemcpyKind kind, hipStream_t stream = hipStreamPerThread) {
  return hipMemcpyFromSymbolAsync_spt(to, (const void*)&symbol, bytes, offset, kind, stream);
}
#endif
#endif
