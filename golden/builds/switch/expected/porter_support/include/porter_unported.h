/* SPDX-License-Identifier: 0BSD */
/* Written by porter 0.1.0 */
/* HIP has these names too, with results that differ from CUDA's. Before you use one, run
   `porter port` again: it supplies CUDA's meaning and takes the name off this list. If a header
   from outside the project uses one, delete the name here. */
#if defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H)
#pragma GCC poison __activemask __dadd_rn __dmul_rn __double2ll_rd __double2ll_rn __double2ll_ru
#pragma GCC poison __double2ll_rz __double2ull_rd __double2ull_rn __double2ull_ru __double2ull_rz
#pragma GCC poison __dsub_rn __fadd_rn __fdiv_rn __float2ll_rd __float2ll_rn __float2ll_ru
#pragma GCC poison __float2ll_rz __float2ull_rd __float2ull_rn __float2ull_ru __float2ull_rz
#pragma GCC poison __fmul_rn __frcp_rn __frsqrt_rn __fsqrt_rn __fsub_rn __sad __saturatef
#pragma GCC poison __syncthreads_and __syncthreads_count __syncthreads_or __tanhf
#endif
