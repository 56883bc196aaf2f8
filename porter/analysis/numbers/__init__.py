"""What kind of number an expression is, and which values it can have."""
