"""Tests of the GPU architecture, the compiler and the toolkit's version."""
