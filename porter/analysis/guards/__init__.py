"""Which branch of an architecture or version test AMD takes."""
