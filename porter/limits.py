"""Bounds on input, well above real code. Past them a file is refused, and left as it is."""

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_NESTING = 256
