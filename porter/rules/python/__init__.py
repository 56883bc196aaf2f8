"""Rules for Python. Each looks for a CUDA word first, because libcst is slow to load."""
