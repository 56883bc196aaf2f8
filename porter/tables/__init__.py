"""What each CUDA name and header becomes in HIP, from `mappings/` and the user's own tables."""

from porter.tables.lookup import Tables, load_tables
from porter.tables.names import names_in
from porter.tables.row import Library, Row, libraries

__all__ = ["Library", "Row", "Tables", "libraries", "load_tables", "names_in"]
