# The library and its driver.

TOOLKIT = /usr/local/cuda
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
