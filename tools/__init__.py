"""Programs that maintain porter. They are not installed with it."""
