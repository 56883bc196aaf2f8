"""Sweeps over porter's tables, which look for ports that differ from their originals."""
