"""Turning results into patches, trees, reports and terminal text."""
