"""Values, tables and their text readers. Only the names in docs/api.md are public."""
