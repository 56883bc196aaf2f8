"""Run HIP programs on the CPU, with the wavefronts of an AMD GPU. See docs/emulation.md."""
