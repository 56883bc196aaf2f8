"""Inputs that grow in one direction, to show that ten times the input takes ten times as long."""
