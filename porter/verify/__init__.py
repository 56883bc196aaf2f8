"""Compiling a ported tree with the real HIP compiler, and reading what it says."""
