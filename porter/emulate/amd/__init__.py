"""HIP programs, from the LLVM IR that hipcc makes for an AMD GPU."""
