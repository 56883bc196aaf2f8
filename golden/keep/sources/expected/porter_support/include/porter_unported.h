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
#if defined(HIP_INCLUDE_HIP_HIP_FP16_H)
#pragma GCC poison __float2half_rd __float2half_ru __float2half_rz __hadd2_sat __hadd_sat
#pragma GCC poison __half2int_rd __half2int_ru __half2int_rz __half2ll_rd __half2ll_rn __half2ll_ru
#pragma GCC poison __half2ll_rz __half2short_rd __half2short_rn __half2short_ru __half2short_rz
#pragma GCC poison __half2uint_rd __half2uint_rn __half2uint_ru __half2uint_rz __half2ull_rd
#pragma GCC poison __half2ull_rn __half2ull_ru __half2ull_rz __half2ushort_rd __half2ushort_rn
#pragma GCC poison __half2ushort_ru __half2ushort_rz __hequ2 __hfma2_sat __hfma_sat __hgeu2 __hgtu2
#pragma GCC poison __hleu2 __hltu2 __hmax_nan __hmin_nan __hmul2_sat __hmul_sat __hneu2 __hsub2_sat
#pragma GCC poison __hsub_sat __int2half_rd __int2half_ru __int2half_rz __ldca __ldcg __ldcs
#pragma GCC poison __ll2half_rd __ll2half_ru __ll2half_rz __short2half_rd __short2half_ru
#pragma GCC poison __short2half_rz __uint2half_rd __uint2half_ru __uint2half_rz __ull2half_rd
#pragma GCC poison __ull2half_ru __ull2half_rz __ushort2half_rd __ushort2half_ru __ushort2half_rz
#endif
