project('demo', 'cpp')

# To build for AMD GPUs: -Duse_hip=true
if get_option('use_hip')
  hip_nvcc = find_program('porter_support/bin/nvcc')
  meson.override_find_program('nvcc', hip_nvcc)
  hip_root = run_command(hip_nvcc, '--rocm', check: true).stdout().strip()
  hip_args = run_command(hip_nvcc, '--host-options', check: true).stdout().strip().split('\n')
  hip_libs = run_command(hip_nvcc, '--link-options', check: true).stdout().strip().split('\n')
  hip_dep = declare_dependency(link_args: hip_libs)
  add_project_arguments(hip_args, language: ['c', 'cpp'])
endif

toolkit = get_option('use_hip') ? hip_root : '/usr/local/cuda'
nvcc = get_option('use_hip') ? hip_nvcc : find_program(toolkit / 'bin/nvcc')
runtime = get_option('use_hip') ? hip_dep : meson.get_compiler('cpp').find_library('cudart', dirs: toolkit / 'lib64')

kernel = custom_target('kernel', input: 'kernel.cu', output: 'kernel.o',
  command: [nvcc, '-arch=sm_80', '-Xcompiler', '-fPIC', '-c', '@INPUT@', '-o', '@OUTPUT@'])
executable('app', 'main.cpp', kernel,
  include_directories: include_directories(toolkit / 'include'),
  dependencies: [runtime, (get_option('use_hip') ? hip_dep : dependency('cuda', modules: ['cublas'], required: false))])
