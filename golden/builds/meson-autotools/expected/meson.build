project('demo', 'cpp')

# Builds for AMD GPUs.
hip_nvcc = find_program('porter_support/bin/nvcc')
meson.override_find_program('nvcc', hip_nvcc)
hip_root = run_command(hip_nvcc, '--rocm', check: true).stdout().strip()
hip_args = run_command(hip_nvcc, '--host-options', check: true).stdout().strip().split('\n')
hip_libs = run_command(hip_nvcc, '--link-options', check: true).stdout().strip().split('\n')
hip_dep = declare_dependency(link_args: hip_libs)
add_project_arguments(hip_args, language: ['c', 'cpp'])

toolkit = hip_root
nvcc = hip_nvcc
runtime = hip_dep

kernel = custom_target('kernel', input: 'kernel.cu', output: 'kernel.o',
  command: [nvcc, '-arch=sm_80', '-Xcompiler', '-fPIC', '-c', '@INPUT@', '-o', '@OUTPUT@'])
executable('app', 'main.cpp', kernel,
  include_directories: include_directories(toolkit / 'include'),
  dependencies: [runtime, hip_dep])
