cmake_minimum_required(VERSION 2.8.12)
project(old)

find_package(CUDA 9.0 REQUIRED)
set(CUDA_PROPAGATE_HOST_FLAGS OFF)
set(CUDA_SEPARABLE_COMPILATION ON)
set(CUDA_NVCC_FLAGS ${CUDA_NVCC_FLAGS};-O3;-gencode arch=compute_52,code=sm_52)
list(APPEND CUDA_NVCC_FLAGS "-std=c++11 -Xcompiler -fPIC")
include_directories(${CUDA_INCLUDE_DIRS})

CUDA_ADD_EXECUTABLE(old main.cpp kernel.cu OPTIONS --fmad=false)
target_link_libraries(old ${CUDA_LIBRARIES} ${CUDA_curand_LIBRARY})
cuda_add_cufft_to_target(old)
