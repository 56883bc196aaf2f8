"""Device libraries: cooperative groups, the warp primitives of CUB, libcu++ and WMMA."""
