"""Tell whether two runs of a program differ. See docs/compare.md."""
