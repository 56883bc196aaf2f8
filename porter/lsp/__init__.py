"""The language server: a shell over the engine and the inventory, with no porting logic."""
