CUDA_INCLUDE = /usr/local/cuda/include
export CUDA_INCLUDE

app: main.o scale.o
	$(MAKE) -C host
	nvcc -arch=sm_80 -rdc=true -o $@ $^ host/size.o

%.o: %.cu
	nvcc -arch=sm_80 -rdc=true -c $<
