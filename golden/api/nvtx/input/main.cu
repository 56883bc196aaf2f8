#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>

void step(cudaStream_t stream) {
  nvtxNameCudaStreamA(stream, "main");
  nvtxEventAttributes_t event = {0};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.colorType = NVTX_COLOR_ARGB;
  event.color = 0xff00ff00;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = "step";
  nvtxRangePushEx(&event);
  nvtxRangeId_t inner = nvtxRangeStartA("inner");
  nvtxRangeEnd(inner);
  nvtxRangePop();
}
