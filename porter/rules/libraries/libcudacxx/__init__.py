"""libcu++."""
