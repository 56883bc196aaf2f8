"""Plain records of what a file holds: kernels, device functions and launches."""
