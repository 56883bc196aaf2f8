"""Porting CMake: the CUDA language, FindCUDAToolkit and the old FindCUDA."""
