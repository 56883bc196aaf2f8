file(GLOB SOURCES *.cu *.cpp)
add_library(solver STATIC ${SOURCES})
set(hip_sources ${SOURCES})
list(FILTER hip_sources INCLUDE REGEX "[.]cu$")
set_source_files_properties(${hip_sources} PROPERTIES LANGUAGE HIP)
set_target_properties(solver PROPERTIES
  POSITION_INDEPENDENT_CODE ON)
target_compile_options(solver PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>)
target_link_options(solver PUBLIC "$<$<LINK_LANGUAGE:HIP>:-fgpu-rdc;--hip-link>")
target_compile_options(solver PRIVATE
  "$<$<COMPILE_LANGUAGE:HIP>:-fgpu-approx-transcendentals;-fgpu-flush-denormals-to-zero;-fno-hip-fp32-correctly-rounded-divide-sqrt>"
  "$<$<AND:$<CONFIG:Debug>,$<COMPILE_LANGUAGE:HIP>>:-g>")
