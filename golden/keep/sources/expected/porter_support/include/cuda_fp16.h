/* SPDX-License-Identifier: 0BSD */
/* Written by porter 0.1.0 */
/* Stands for CUDA's cuda_fp16.h in the AMD build. */
#pragma once
#include "cuda_runtime.h"

/* HIP's counterpart. */
#include <hip/hip_fp16.h>

/* What HIP lacks, for the HIP compiler. */
#ifdef __HIP__
#include "../half.h"
#endif

/* The CUDA names that this project uses. */
#define __half2int_rn porter::half2int_rn

/* Names that need another port before they are used. */
#ifdef __HIP__
#include "porter_unported.h"
#endif
