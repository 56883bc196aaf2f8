CUDA_HOME := $(shell dirname $(shell dirname $(shell which nvcc)))
NVCC = $(CUDA_HOME)/bin/nvcc
GENCODE = -gencode arch=compute_70,code=sm_70 \
          -gencode=arch=compute_80,code=\"sm_80,compute_80\"
OPT = -O2 -G -t 4
