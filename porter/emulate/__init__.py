"""Run CUDA and HIP programs on the CPU, each as its own GPU would. See docs/emulation.md."""
