#!/bin/sh

# To build for AMD GPUs, pass USE_HIP=1 or set it in the environment.
case "${USE_HIP:+USE_HIP=} $*" in *USE_HIP=*)
  porter_support=$(dirname "${BASH_SOURCE:-$0}")/../porter_support
  . "$porter_support/hip.sh" || exit
esac

set -eu
export PATH=${HIP_TOOLKIT:-/usr/local/cuda}/bin:$PATH
nvcc -gencode arch=compute_80,code=sm_80 "$@" kernel.cu main.cpp -o app
