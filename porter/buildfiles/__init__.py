"""The readers of Make, shell and CMake, and what they say about how a unit is compiled."""
