"""cuBLAS, and the libraries that include it."""
