"""Playing many games, and saying honestly what they show."""
