cmake_minimum_required(VERSION 3.10)

option(USE_HIP "Build for AMD GPUs with HIP" $ENV{USE_HIP})
if(USE_HIP)
  include("${CMAKE_CURRENT_LIST_DIR}/../porter_support/hip.cmake")
endif()

project(old CXX)
set(CUDA_TOOLKIT_ROOT_DIR /usr/local/cuda)
find_package(CUDA 9.0 REQUIRED)
cuda_select_nvcc_arch_flags(targets 8.0)
list(APPEND CUDA_NVCC_FLAGS ${targets} -std=c++11)
cuda_add_executable(app ../main.cpp ../kernel.cu)
cuda_add_cufft_to_target(app)
