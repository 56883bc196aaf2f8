"""Rules for code that assumes 32-thread warps."""
