"""Arithmetic that C++ leaves undefined, and on which the two GPUs differ."""
