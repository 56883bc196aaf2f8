"""CUDA programs, from the PTX that nvcc makes. Nothing here knows how porter ports."""
