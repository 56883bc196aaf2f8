"""What each CUDA name and header becomes in HIP, from `mappings/` and the user's own tables."""

from porter.tables.lookup import Tables, load_tables
from porter.tables.mapping import Library, Mapping, libraries

__all__ = ["Library", "Mapping", "Tables", "libraries", "load_tables"]
