# Copyright and licence.

ROCM_PATH ?= $(shell hipconfig --rocmpath)
HIP_ARCH ?= gfx942

# Where the toolkit is.
CUDA_PATH = $(ROCM_PATH)
HOST_COMPILER ?= g++
NVCC := $(CUDA_PATH)/bin/hipcc

NVCCFLAGS := -m64
CCFLAGS := -Wall
LDFLAGS := -rpath $(CUDA_PATH)/lib

ALL_CCFLAGS := $(NVCCFLAGS) --offload-arch=$(HIP_ARCH) -Xarch_device -O3 -Wno-narrowing -fno-strict-aliasing -fno-strict-return -fPIC
ALL_CCFLAGS += $(CCFLAGS)
ALL_LDFLAGS := $(addprefix -Xlinker ,$(LDFLAGS))

SMS ?= 70 80 $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d .)
ifeq ($(GENCODE_FLAGS),)
$(foreach sm,$(SMS),$(eval GENCODE_FLAGS += --offload-arch=$(HIP_ARCH)))
HIGHEST_SM := $(lastword $(sort $(SMS)))
GENCODE_FLAGS += --offload-arch=$(HIP_ARCH)
endif

kernel.o: kernel.cu
	$(EXEC) $(NVCC) $(ALL_CCFLAGS) $(GENCODE_FLAGS) -o $@ -c $<

host.o: host.cpp
	$(CXX) -I$(CUDA_PATH)/include -D__HIP_PLATFORM_AMD__ -I$(CUDA_PATH)/samples/common/inc -c $< -o $@

app: host.o kernel.o
	$(CXX) $^ -L$(CUDA_PATH)/lib -lamdhip64 -o $@
