"""Features and scores, for 16 boards at once."""
