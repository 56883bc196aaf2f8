cmake_minimum_required(VERSION 3.21)
set(CMAKE_HIP_ARCHITECTURES "gfx942" CACHE STRING "AMD GPUs to build for")
project(demo LANGUAGES CXX HIP)
add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:SHELL:-Xarch_device -O3 -Wno-narrowing -fno-strict-aliasing -fno-strict-return>")

set(CMAKE_HIP_STANDARD 17)
set(CMAKE_HIP_FLAGS "${CMAKE_HIP_FLAGS} -Wall")
list(APPEND CMAKE_PREFIX_PATH $ENV{ROCM_PATH} ${CMAKE_HIP_COMPILER_ROCM_ROOT})
find_package(hip REQUIRED)
set(CUDAToolkit_VERSION 12.9)  # HIP stands in for this CUDA
if(CUDAToolkit_VERSION VERSION_LESS 11.2)
  message(FATAL_ERROR "CUDA is too old")
endif()

add_subdirectory(solver)

add_executable(demo main.cpp)
find_package(hipblas REQUIRED)
target_link_libraries(demo PRIVATE solver hip::host roc::hipblas -L${hip_LIB_INSTALL_DIR} -lroctx64)
