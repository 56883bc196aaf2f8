#include <hip/hip_runtime.h>
#include <roctracer/roctx.h>
#include "porter_support/nvtx.h"

void step(hipStream_t stream) {
  porter::noAnnotation(stream, "main");
  porter::EventAttributes event = {0};
  event.version = 3;
  event.size = sizeof(porter::EventAttributes);
  event.colorType = porter::colorArgb;
  event.color = 0xff00ff00;
  event.messageType = porter::messageAscii;
  event.message.ascii = "step";
  porter::rangePush(&event);
  roctx_range_id_t inner = roctxRangeStartA("inner");
  roctxRangeStop(inner);
  roctxRangePop();
}
