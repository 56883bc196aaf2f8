"""The sizes of blocks and shared memory. One that cannot be worked out is `None`, never a guess."""
