project('demo', 'cpp')

toolkit = '/usr/local/cuda'
nvcc = find_program(toolkit / 'bin/nvcc')
runtime = meson.get_compiler('cpp').find_library('cudart', dirs: toolkit / 'lib64')

kernel = custom_target('kernel', input: 'kernel.cu', output: 'kernel.o',
  command: [nvcc, '-arch=sm_80', '-Xcompiler', '-fPIC', '-c', '@INPUT@', '-o', '@OUTPUT@'])
executable('app', 'main.cpp', kernel,
  include_directories: include_directories(toolkit / 'include'),
  dependencies: [runtime, dependency('cuda', modules: ['cublas'], required: false)])
