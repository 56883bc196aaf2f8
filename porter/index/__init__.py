"""What a project declares, and which of its files see each other."""
