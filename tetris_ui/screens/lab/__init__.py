"""Running lab jobs."""
