"""What the window keeps for its user."""
