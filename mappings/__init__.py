"""Mapping tables, shipped as `porter.mappings`."""
