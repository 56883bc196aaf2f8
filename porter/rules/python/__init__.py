"""Rules for Python. Each looks for a CUDA word first, so that other files are not parsed."""
