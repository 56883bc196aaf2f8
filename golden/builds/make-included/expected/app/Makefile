TOP = ..
include $(TOP)/common.mk

app: main.cu
	$(NVCC) -Wno-narrowing $(GENCODE) $(OPT) -Wl,-rpath,$(CUDA_HOME)/lib $^ -o $@
	tar -t -f data.tar
