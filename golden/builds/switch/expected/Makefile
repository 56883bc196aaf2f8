# The library and its driver.

# To build for AMD GPUs: make USE_HIP=1
ifeq ($(USE_HIP),1)
  include $(dir $(lastword $(MAKEFILE_LIST)))porter_support/hip.mk
endif

TOOLKIT = $(or $(HIP_TOOLKIT),/usr/local/cuda)
NVCC = $(TOOLKIT)/bin/nvcc
NVCCFLAGS = -arch=sm_80 -std=c++14 --use_fast_math -Xcompiler -Wall,-Werror

app: main.o kernel.o
	g++ $^ -o $@ -L/usr/local/cuda/lib64 -lcudart -lcublas $(if $(WITH_CUDNN),-lcudnn)

main.o: main.cpp
	$(CXX) -Werror -I/usr/local/cuda/include -c $<

kernel.o: kernel.cu
	$(NVCC) $(NVCCFLAGS) -c $<

kernel.ptx: kernel.cu
	$(NVCC) -ptx $<
	cuobjdump --list-ptx $@
