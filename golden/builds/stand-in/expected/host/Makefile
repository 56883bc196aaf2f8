# Builds for AMD GPUs: this stands in for the CUDA toolkit, and runs hipcc.
include $(dir $(lastword $(MAKEFILE_LIST)))../porter_support/hip.mk

size.o: size.cpp
	$(CXX) -I$(CUDA_INCLUDE) -c size.cpp
