"""Device intrinsics that a row of mappings/names/intrinsics.tsv cannot port alone."""
