"""Writing the rules' changes so that nvcc still compiles the file: `--keep-cuda`."""
