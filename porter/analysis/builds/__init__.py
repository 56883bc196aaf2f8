"""Porting build files: Makefiles, shell scripts and CMake."""
