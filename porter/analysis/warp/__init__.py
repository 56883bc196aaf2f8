"""What code assumes about warps, and which of it can safely be widened."""
