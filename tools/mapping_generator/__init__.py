"""Derives `mappings/generated/` from the CUDA and ROCm headers."""
