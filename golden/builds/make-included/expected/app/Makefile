TOP = ..
include $(TOP)/common.mk

app: main.cu
	$(NVCC) -Wno-narrowing -fno-strict-aliasing -fno-strict-return $(GENCODE) $(OPT) -Wl,-rpath,$(CUDA_HOME)/lib $^ -o $@
	tar -t -f data.tar
