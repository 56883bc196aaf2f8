/* SPDX-License-Identifier: 0BSD */
/* Written by porter 0.1.0 */
/* Stands for CUDA's cuda_runtime.h in the AMD build. */
#pragma once
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

/* HIP's counterpart. */
#include <hip/hip_runtime.h>

/* What must follow it. */
#define HIP_DISABLE_WARP_SYNC_BUILTINS 1
#undef HIP_ENABLE_WARP_SYNC_BUILTINS

/* What HIP lacks, for the HIP compiler. */
#ifdef __HIP__
#include "../ptx.h"
#include "../warp.h"
#endif

/* The CUDA names that this project uses. */
#define CUDART_VERSION 12090
#define cudaDeviceProp hipDeviceProp_t
#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaGetDeviceProperties hipGetDeviceProperties
#define cudaMallocManaged hipMallocManaged

/* Names that need another port before they are used. */
#ifdef __HIP__
#include "porter_unported.h"
#endif
