"""Rules for build files. Each looks for a CUDA word first, and only then loads the real work."""
