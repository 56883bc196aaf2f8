"""Porting Python: PyTorch extensions, CUDA source in strings, and kernels written in Python."""
