"""Finding better players: tuning weights and training networks."""
