# Copyright and licence.

# Where the toolkit is.
CUDA_PATH ?= /usr/local/cuda-12.4
HOST_COMPILER ?= g++
NVCC := $(CUDA_PATH)/bin/nvcc -ccbin $(HOST_COMPILER)

NVCCFLAGS := -m64 --threads 0
CCFLAGS := -Wall
LDFLAGS := -rpath $(CUDA_PATH)/lib64

ALL_CCFLAGS := $(NVCCFLAGS)
ALL_CCFLAGS += $(addprefix -Xcompiler ,$(CCFLAGS))
ALL_LDFLAGS := $(addprefix -Xlinker ,$(LDFLAGS))

SMS ?= 70 80 $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d .)
ifeq ($(GENCODE_FLAGS),)
$(foreach sm,$(SMS),$(eval GENCODE_FLAGS += -gencode arch=compute_$(sm),code=sm_$(sm)))
HIGHEST_SM := $(lastword $(sort $(SMS)))
GENCODE_FLAGS += -gencode arch=compute_$(HIGHEST_SM),code=compute_$(HIGHEST_SM)
endif

kernel.o: kernel.cu
	$(EXEC) $(NVCC) $(ALL_CCFLAGS) $(GENCODE_FLAGS) -o $@ -c $<

host.o: host.cpp
	$(CXX) -I$(CUDA_PATH)/include -I$(CUDA_PATH)/samples/common/inc -c $< -o $@

app: host.o kernel.o
	$(CXX) $^ -L$(CUDA_PATH)/lib64/stubs -lcudart_static -lcuda -lculibos -o $@
