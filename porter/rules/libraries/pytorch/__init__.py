"""What PyTorch's own translation of an extension misses."""
