// Each program prints "ok NAME" or "FAILED NAME" for every check.
#pragma once
#include <hip/hip_runtime.h>

#include <cstdio>

using u64 = unsigned long long;

inline void report(const char* name, bool passed) { printf("%s %s\n", passed ? "ok" : "FAILED", name); }

template <class T>
T* managed(size_t count) {
  T* pointer;
  hipMallocManaged(&pointer, count * sizeof(T));
  return pointer;
}

inline int wavefront() {
  int lanes;
  hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0);
  return lanes;
}

// Passes if `got[i] == want(i)` for each i below `count`.
template <class T, class Want>
void expect(const char* name, const T* got, int count, Want want) {
  for (int i = 0; i < count; i++) {
    if (got[i] == static_cast<T>(want(i))) continue;
    printf("FAILED %s: [%d] is %.17Lg, not %.17Lg\n", name, i, (long double)got[i], (long double)static_cast<T>(want(i)));
    return;
  }
  report(name, true);
}
