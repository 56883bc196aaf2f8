"""Running the rules: over one file (`file`) and over a tree (`tree`)."""
