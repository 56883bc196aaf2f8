# Builds for AMD GPUs: this stands in for the CUDA toolkit, and runs hipcc.
include $(dir $(lastword $(MAKEFILE_LIST)))porter_support/hip.mk

CUDA_INCLUDE = /usr/local/cuda/include
export CUDA_INCLUDE

app: main.o scale.o
	$(MAKE) -C host
	nvcc -arch=sm_80 -rdc=true -o $@ $^ host/size.o

%.o: %.cu
	nvcc -arch=sm_80 -rdc=true -c $<
