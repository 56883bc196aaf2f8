/* SPDX-License-Identifier: 0BSD */
/* Written by porter 0.1.0 */
// Only the parts that this project uses. A later port adds missing ones, and keeps your edits.
//
// CUDA's 32-thread warps on any AMD GPU. A 64-lane wavefront runs two warps side by side, and
// each function here sees only the caller's half.

#include <hip/hip_runtime.h>

#ifndef PORTER_WARP_WARP_SIZE
#define PORTER_WARP_WARP_SIZE
namespace porter {
#pragma push_macro("warp_size")
#undef warp_size
constexpr int warp_size = 32;
#pragma pop_macro("warp_size")
}  // namespace porter
#endif
