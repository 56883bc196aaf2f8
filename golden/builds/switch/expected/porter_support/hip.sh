# SPDX-License-Identifier: 0BSD
# Written by porter 0.1.0
# shellcheck shell=sh
# Makes the script that sources it build for AMD GPUs, by putting bin/ of this folder first on PATH.
# That script sets `porter_support` to this folder.
# HIP_ARCH names the GPUs (default: gfx942), and ROCM_PATH ROCm's folder.

# USE_HIP=... is taken out of the script's arguments. configure has already done that.
if [ -z "${ac_configure_args+set}" ]; then
  for hip_argument do
    shift
    case $hip_argument in
      USE_HIP=*) export USE_HIP="${hip_argument#*=}" ;;
      *) set -- "$@" "$hip_argument" ;;
    esac
  done
fi
[ "${USE_HIP-}" = 1 ] || return 0

HIP_TOOLKIT=$(CDPATH='' cd -- "${porter_support:?}" && pwd)
# A patch or an archive may have lost the programs' modes.
[ -x "$HIP_TOOLKIT/bin/nvcc" ] || chmod +x "$HIP_TOOLKIT"/bin/*
export HIP_TOOLKIT PATH="$HIP_TOOLKIT/bin:$PATH" CUDA_HOME="$HIP_TOOLKIT" CUDA_PATH="$HIP_TOOLKIT"

# Should the script still reach NVIDIA's nvcc, this option stops it.
export NVCC_PREPEND_FLAGS=--this-is-NVIDIAs-nvcc-in-a-build-for-AMD

case ${NVCC-} in */nvcc) NVCC=nvcc ;; esac

# bin/ has the compilers that the scripts name. Any other that the user chooses needs hip-host.
case ${CC-} in
  '' | cc | g++ | gcc | hip-host\ * | *nvcc | *hipcc) ;;
  *) CC="hip-host $CC" ;;
esac
case ${CXX-} in
  '' | cc | g++ | gcc | hip-host\ * | *nvcc | *hipcc) ;;
  *) CXX="hip-host $CXX" ;;
esac

# For configure: the lines that open each Makefile, and the headers that ROCm has twins of.
# shellcheck disable=SC2034
{
  HIP_MAKE="export HIP_ARCH ?= ${HIP_ARCH-}
${ROCM_PATH:+export ROCM_PATH ?= $ROCM_PATH}
include $HIP_TOOLKIT/hip.mk"
  ac_cv_header_cuda_runtime_h=yes
}
