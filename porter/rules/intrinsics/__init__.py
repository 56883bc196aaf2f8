"""Device intrinsics that a row of mappings/device/names/intrinsics.tsv cannot port alone."""
