"""Warp matrix operations."""
