"""What a name means: the one model of C++ that rules ask, as `unit.semantic`."""
