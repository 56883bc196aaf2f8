"""Bounds on input, well above real code. Past them a file is refused, and left as it is."""

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_NESTING = 256
# For `gc.set_threshold`. A port makes many small objects that live long, and few cycles.
GC_THRESHOLDS = (1_000_000, 20, 1)
