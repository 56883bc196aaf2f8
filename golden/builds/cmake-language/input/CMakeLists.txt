cmake_minimum_required(VERSION 3.21)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 70 80)
endif()
project(demo LANGUAGES CXX CUDA)

set(CMAKE_CUDA_STANDARD 14)
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -Xcompiler=-Wall --expt-extended-lambda")
find_package(CUDAToolkit 11.0 REQUIRED)
if(CUDAToolkit_VERSION VERSION_LESS 11.2)
  message(FATAL_ERROR "CUDA is too old")
endif()

add_subdirectory(solver)

add_executable(demo main.cpp)
target_link_libraries(demo PRIVATE solver CUDA::cudart CUDA::cublas CUDA::nvToolsExt CUDA::nppc)
