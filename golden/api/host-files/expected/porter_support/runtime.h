// Written by porter with only the parts that this project uses. It is yours to edit: a later
// port adds missing parts at the end and changes nothing else.
//
// Parts of CUDA's runtime and driver APIs that HIP spells differently, or lacks in ROCm 6.4.

#if defined(__CUDACC__) && !defined(__HIP__)
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#ifndef PORTER_RUNTIME_GRAPHEXECUPDATERESULTINFO
#define PORTER_RUNTIME_GRAPHEXECUPDATERESULTINFO
namespace porter {
struct GraphExecUpdateResultInfo {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode;
  hipGraphNode_t errorFromNode;  // HIP does not report it, so it is always null.
};
}  // namespace porter
#endif
