ROCM_PATH ?= $(shell hipconfig --rocmpath)
HIP_ARCH ?= gfx942

CUDA_HOME := $(ROCM_PATH)
NVCC = $(CUDA_HOME)/bin/hipcc
GENCODE = --offload-arch=$(HIP_ARCH)
OPT = -O2 -g
