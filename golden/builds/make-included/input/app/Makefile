TOP = ..
include $(TOP)/common.mk

app: main.cu
	$(NVCC) $(GENCODE) $(OPT) -Xlinker=-rpath,$(CUDA_HOME)/lib64 $^ -o $@
	tar -t -f data.tar
