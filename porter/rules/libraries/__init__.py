"""One folder a library, for what a row of a table cannot port."""
