"""What a file holds: kernels, device functions and launches, with their sizes.

A size that cannot be worked out from the source is `None`, never a guess.
"""
