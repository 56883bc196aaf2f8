"""Block and shared-memory sizes that suit NVIDIA's GPUs and not the target."""
