"""Names, headers, calls and launches of the runtime and driver APIs, and of any table."""
