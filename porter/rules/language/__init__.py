"""Where the C++ that clang and HIP accept differs from nvcc's."""
