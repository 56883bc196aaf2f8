cmake_minimum_required(VERSION 3.18)

option(USE_HIP "Build for AMD GPUs with HIP" $ENV{USE_HIP})
if(USE_HIP)
  include("${CMAKE_CURRENT_LIST_DIR}/porter_support/hip.cmake")
endif()

set(CMAKE_CUDA_COMPILER /usr/local/cuda/bin/nvcc)
project(demo LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_subdirectory(library)

add_executable(app main.cpp)
target_include_directories(app PRIVATE /usr/local/cuda/include)
target_link_libraries(app PRIVATE kernels CUDA::cublas CUDA::nvml)
