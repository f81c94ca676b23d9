"""Short sounds: when they are due, and what plays them."""
