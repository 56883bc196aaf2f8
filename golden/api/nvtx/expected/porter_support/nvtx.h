// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// NVTX's richer annotations on top of ROCTx, which shows only marks and ranges with a message.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif
#if !defined(__CUDACC__) || defined(__HIP__)
#include <roctracer/roctx.h>
#endif
#include <stdint.h>

#ifndef PORTER_NVTX_NOANNOTATION
#define PORTER_NVTX_NOANNOTATION
namespace porter {
template <class... Arguments>
inline void noAnnotation(const Arguments&...) {}
}  // namespace porter
#endif

#ifndef PORTER_NVTX_COLORARGB
#define PORTER_NVTX_COLORARGB
namespace porter {
constexpr int colorArgb = 1, messageAscii = 1, messageRegistered = 3;
}  // namespace porter
#endif

#ifndef PORTER_NVTX_DOMAIN
#define PORTER_NVTX_DOMAIN
namespace porter {
using Domain = const void*;
inline Domain domainCreate(const char* name) { return name; }
}  // namespace porter
#endif

#ifndef PORTER_NVTX_EVENTATTRIBUTES
#define PORTER_NVTX_EVENTATTRIBUTES
namespace porter {
struct EventAttributes {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  union {
    const char* ascii;
    const char* registered;
  } message;

  const char* text() const { return messageType && message.ascii ? message.ascii : ""; }
};
}  // namespace porter
#endif

#ifndef PORTER_NVTX_RANGEPUSH
#define PORTER_NVTX_RANGEPUSH
namespace porter {
inline int rangePush(const EventAttributes* event) { return roctxRangePushA(event->text()); }
inline int rangePush(Domain, const EventAttributes* event) { return rangePush(event); }
}  // namespace porter
#endif
