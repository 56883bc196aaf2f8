file(GLOB SOURCES *.cu *.cpp)
add_library(solver STATIC ${SOURCES})
set_target_properties(solver PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON
  POSITION_INDEPENDENT_CODE ON
  CUDA_ARCHITECTURES "70;80")
target_compile_options(solver PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math -Xptxas -O3>
  "$<$<AND:$<CONFIG:Debug>,$<COMPILE_LANGUAGE:CUDA>>:-G;--expt-relaxed-constexpr>"
  $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
