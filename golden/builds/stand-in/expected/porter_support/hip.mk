# Makes a Makefile build for AMD GPUs, by putting bin/ of this folder first on PATH.
# HIP_ARCH names the GPUs (default: gfx942), and ROCM_PATH ROCm's folder.

# A Makefile may find its own folder by the last word of this list.
HIP_TOOLKIT := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
MAKEFILE_LIST := $(filter-out $(HIP_TOOLKIT)/hip.mk,$(MAKEFILE_LIST))

# A patch or an archive may have lost the programs' modes.
$(shell test -x '$(HIP_TOOLKIT)/bin/nvcc' || chmod +x '$(HIP_TOOLKIT)'/bin/*)
export PATH := $(abspath $(HIP_TOOLKIT))/bin:$(PATH)

# What stands for the toolkit's folder. Recipes do not quote it, so it must have no spaces.
HIP_TOOLKIT := $(if $(word 2,$(abspath $(HIP_TOOLKIT))),$(HIP_TOOLKIT),$(abspath $(HIP_TOOLKIT)))
export HIP_TOOLKIT
hip_override = $(if $(filter command,$(origin $1)),override)
$(foreach name,CUDA_HOME CUDA_PATH,$(eval $(call hip_override,$(name)) $(name) := $$(HIP_TOOLKIT)))
export CUDA_HOME CUDA_PATH

# Before version 4.4, make keeps the new PATH from $(shell which nvcc).
ifeq ($(filter shell-export,$(.FEATURES))$(filter --exec,$(SHELL)),)
  SHELL := $(HIP_TOOLKIT)/bin/nvcc --exec $(SHELL)
endif

# Should a recipe still reach NVIDIA's nvcc, this option stops it.
export NVCC_PREPEND_FLAGS := --this-is-NVIDIAs-nvcc-in-a-build-for-AMD

ifneq ($(filter %/nvcc,$(NVCC)),)
  override NVCC := $(patsubst %/nvcc,nvcc,$(NVCC))
endif

# bin/ has the compilers that the Makefiles name. Any other that the user chooses needs hip-host.
define hip_wrap
  ifeq ($$(filter cc g++ hip-host %nvcc %hipcc,$$($1)),)
    $(call hip_override,$1) $1 := hip-host $$($1)
  endif
endef
$(eval $(call hip_wrap,CC))
$(eval $(call hip_wrap,CXX))
