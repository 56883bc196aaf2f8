"""Derives `mappings/names/toolkit-*.tsv` from the CUDA and ROCm headers."""
