"""The files of a project: how they are found and configured, and which of them see which."""
