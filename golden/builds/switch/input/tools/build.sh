#!/bin/sh
set -eu
export PATH=/usr/local/cuda/bin:$PATH
nvcc -gencode arch=compute_80,code=sm_80 "$@" kernel.cu main.cpp -o app
