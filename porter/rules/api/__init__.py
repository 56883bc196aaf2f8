"""Where the host API and the libraries differ by more than a name."""
