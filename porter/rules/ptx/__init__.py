"""Inline PTX, and PTX listings."""
