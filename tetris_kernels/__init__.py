"""The compiled twin of the search, and whole games on it. Internal: see docs/architecture.md."""
