# SPDX-License-Identifier: 0BSD
# Written by porter 0.1.0
# Makes a CUDA project build for AMD GPUs. Include it before project().
#
# It lays out a stand-in for the CUDA toolkit in the build folder, whose nvcc runs hipcc and whose
# libraries are ROCm's. The CUDA language, FindCUDAToolkit and FindCUDA then work as they always do.
#
#   CMAKE_HIP_ARCHITECTURES   the GPUs to build for (default: $HIP_ARCH, or else gfx942)
#   ROCM_PATH                 ROCm's folder (default: $ROCM_PATH, or else what hipconfig says)
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "USE_HIP needs CMake 3.21 or later.")
endif()
cmake_policy(VERSION 3.21)

get_property(hip_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(NOT HIP_TOOLKIT AND ("CUDA" IN_LIST hip_languages OR (CMAKE_CACHEFILE_DIR AND
    (CMAKE_CUDA_COMPILER OR CUDA_NVCC_EXECUTABLE OR CUDAToolkit_NVCC_EXECUTABLE))))
  message(FATAL_ERROR "This build is already set up for NVIDIA GPUs. "
    "Give USE_HIP a new build folder, and in a larger project include this file before project().")
endif()

# ---- The stand-in

set(hip_targets "gfx942")
if(NOT "$ENV{HIP_ARCH}" STREQUAL "")
  set(hip_targets "$ENV{HIP_ARCH}")
endif()
string(REPLACE "," ";" hip_targets "${hip_targets}")
set(CMAKE_HIP_ARCHITECTURES "${hip_targets}" CACHE STRING "AMD GPUs to build for")
set(ROCM_PATH "$ENV{ROCM_PATH}" CACHE PATH "ROCm's folder, if hipconfig is not to say")
set(HIP_TOOLKIT "${CMAKE_BINARY_DIR}/porter_toolkit" CACHE INTERNAL "")

# A patch or an archive may have lost the program's mode.
execute_process(COMMAND sh -c [[test -x "$0" || chmod +x "$0"]] "${CMAKE_CURRENT_LIST_DIR}/bin/nvcc")

function(hip_write_toolkit)
  string(REPLACE ";" "," targets "${CMAKE_HIP_ARCHITECTURES}")
  set(linker c++)
  if(CMAKE_CXX_COMPILER_LOADED)
    separate_arguments(linker UNIX_COMMAND "\"${CMAKE_CXX_COMPILER}\" ${CMAKE_CXX_COMPILER_ARG1}")
  endif()
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env "ROCM_PATH=${ROCM_PATH}" "HIP_ARCH=${targets}"
      "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bin/nvcc" --write-toolkit "${HIP_TOOLKIT}" ${linker}
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()
hip_write_toolkit()
# Once more when the project's C++ compiler is known.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL hip_write_toolkit)

# ---- Every search finds it, also where the project names the toolkit's place itself

function(hip_restore name access)
  get_property(wanted GLOBAL PROPERTY "hip_${name}")
  if(access MATCHES "MODIFIED|REMOVED")
    set(${name} "${wanted}" PARENT_SCOPE)
  endif()
  # No watch sees set(CACHE FORCE). With another compiler there, CMake would start over for NVIDIA.
  get_property(is_cached CACHE ${name} PROPERTY TYPE SET)
  if(is_cached)
    set_property(CACHE ${name} PROPERTY VALUE "${wanted}")
  endif()
endfunction()

function(hip_pin value)
  foreach(name IN LISTS ARGN)
    set_property(GLOBAL PROPERTY "hip_${name}" "${value}")
    set(${name} "${value}" CACHE STRING "Set by USE_HIP" FORCE)
    set(${name} "${value}" PARENT_SCOPE)
    variable_watch(${name} hip_restore)
  endforeach()
endfunction()

hip_pin("${HIP_TOOLKIT}/bin/nvcc" CMAKE_CUDA_COMPILER CUDA_NVCC_EXECUTABLE)
hip_pin("${HIP_TOOLKIT}" CUDA_TOOLKIT_ROOT_DIR CUDA_TOOLKIT_TARGET_DIR CUDAToolkit_ROOT)
hip_pin("${HIP_TOOLKIT}/include" CUDA_TOOLKIT_INCLUDE)
set(CUDAToolkit_NVCC_EXECUTABLE "${HIP_TOOLKIT}/bin/nvcc" CACHE FILEPATH "Set by USE_HIP" FORCE)
set(CUDA_TOOLKIT_ROOT_DIR_INTERNAL "${HIP_TOOLKIT}" CACHE INTERNAL "")
set(CUDA_TOOLKIT_TARGET_DIR_INTERNAL "${HIP_TOOLKIT}" CACHE INTERNAL "")
set(CUDAToolkit_CUBLAS_INCLUDE_DIR "${HIP_TOOLKIT}/include" CACHE PATH "Set by USE_HIP" FORCE)
list(PREPEND CMAKE_PREFIX_PATH "${HIP_TOOLKIT}")
foreach(hip_name CUDA_HOME CUDA_PATH CUDAToolkit_ROOT)
  set(ENV{${hip_name}} "${HIP_TOOLKIT}")
endforeach()
set(ENV{CUDA_NVCC_EXECUTABLE} "${HIP_TOOLKIT}/bin/nvcc")
set(ENV{PATH} "${HIP_TOOLKIT}/bin:$ENV{PATH}")
# For checks such as check_include_file, whose targets get no launcher below.
foreach(hip_name C_INCLUDE_PATH CPLUS_INCLUDE_PATH)
  string(JOIN ":" hip_folders $ENV{${hip_name}} "${HIP_TOOLKIT}/rocm-include")
  set(ENV{${hip_name}} "${hip_folders}")
endforeach()

# hipcc finds rocThrust and hipCUB by itself, so their packages need only name their targets.
set(hip_packages "${HIP_TOOLKIT}/lib64/cmake")
foreach(hip_name Thrust CUB CCCL libcudacxx)
  file(WRITE "${hip_packages}/${hip_name}Config.cmake" "hip_header_targets()\n")
  file(WRITE "${hip_packages}/${hip_name}ConfigVersion.cmake" "set(PACKAGE_VERSION_COMPATIBLE TRUE)\n")
  hip_pin("${hip_packages}" ${hip_name}_DIR)
endforeach()

function(thrust_create_target name)
  if(NOT TARGET ${name})
    add_library(${name} INTERFACE IMPORTED GLOBAL)
  endif()
endfunction()

function(hip_header_targets)
  foreach(name Thrust::Thrust CUB::CUB libcudacxx::libcudacxx CCCL::CCCL CCCL::Thrust CCCL::CUB CCCL::libcudacxx)
    thrust_create_target(${name})
  endforeach()
endfunction()

# A custom command that runs plain `nvcc` gets the target of that name.
add_executable(nvcc IMPORTED GLOBAL)
set_property(TARGET nvcc PROPERTY IMPORTED_LOCATION "${HIP_TOOLKIT}/bin/nvcc")

# ---- What CMake would learn by probing NVIDIA's nvcc

set(CMAKE_CUDA_COMPILER_ID_RUN TRUE)
set(CMAKE_CUDA_COMPILER_FORCED TRUE)
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
set(CMAKE_CUDA_COMPILER_VERSION 12.9.0)
set(CMAKE_CUDA_COMPILER_TOOLKIT_VERSION 12.9.0)
set(CMAKE_CUDA_COMPILER_TOOLKIT_ROOT "${HIP_TOOLKIT}")
set(CMAKE_CUDA_COMPILER_LIBRARY_ROOT "${HIP_TOOLKIT}")
set(CMAKE_CUDA_COMPILER_TOOLKIT_LIBRARY_ROOT "${HIP_TOOLKIT}")
set(CMAKE_CUDA_SIMULATE_ID GNU)
set(CMAKE_CUDA_STANDARD_COMPUTED_DEFAULT 17)
set(CMAKE_CUDA_EXTENSIONS_COMPUTED_DEFAULT ON)
set(CMAKE_CUDA_COMPILE_FEATURES cuda_std_03 cuda_std_11 cuda_std_14 cuda_std_17 cuda_std_20)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_SIZEOF_DATA_PTR 8)
set(CMAKE_CUDA_COMPILER_ABI ELF)
foreach(hip_name ALL ALL_MAJOR NATIVE)
  set(CMAKE_CUDA_ARCHITECTURES_${hip_name} 80)
endforeach()
set(hip_libraries "\"-L${HIP_TOOLKIT}/lib64\"")
set(hip_default "-arch compute_80")
if(CMAKE_VERSION VERSION_LESS 3.24) # it would take that for the only one that works
  set(hip_default "")
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 80)
  endif()
endif()
set(CMAKE_CUDA_COMPILER_PRODUCED_OUTPUT "
#$ INCLUDES=\"-I${HIP_TOOLKIT}/include\"
#$ LIBRARIES=${hip_libraries}
#$ cicc ${hip_default}
#$ \"${HIP_TOOLKIT}/bin/host-linker\" ${hip_libraries} -lcudadevrt -lcudart_static
")

# ---- Host compilers get the same headers and libraries, in every target that there is at the end

function(hip_finish folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE options)
  foreach(target IN LISTS targets)
    # A library that was not found goes by its name, and bin/nvcc links its twin, if there is one.
    get_target_property(linked ${target} LINK_LIBRARIES)
    get_target_property(passed_on ${target} INTERFACE_LINK_LIBRARIES)
    string(REGEX MATCHALL "CUDA::[A-Za-z0-9_]+" libraries "${linked};${passed_on}")
    foreach(library IN LISTS libraries)
      if(NOT TARGET ${library})
        string(REPLACE "CUDA::" "-l" option ${library})
        add_library(${library} INTERFACE IMPORTED GLOBAL)
        set_property(TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES ${option})
      endif()
    endforeach()

    # CMake refuses to export a folder that lies in the build.
    get_property(own TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    if("${HIP_TOOLKIT}/include" IN_LIST own)
      list(REMOVE_ITEM own "${HIP_TOOLKIT}/include")
      set_property(TARGET ${target} PROPERTY
        INTERFACE_INCLUDE_DIRECTORIES "${own}" "$<BUILD_INTERFACE:${HIP_TOOLKIT}/include>")
    endif()

    get_target_property(type ${target} TYPE)
    if(type MATCHES "INTERFACE|UTILITY")
      continue()
    endif()
    set_property(TARGET ${target} APPEND PROPERTY
      COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
    foreach(property C_COMPILER CXX_COMPILER C_LINKER CXX_LINKER)
      get_property(own TARGET ${target} PROPERTY ${property}_LAUNCHER)
      set_property(TARGET ${target} PROPERTY ${property}_LAUNCHER "${HIP_TOOLKIT}/bin/hip-host" ${own})
    endforeach()
  endforeach()
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    hip_finish("${inner}")
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL hip_finish "${CMAKE_SOURCE_DIR}")
