"""Port CUDA projects to HIP."""
