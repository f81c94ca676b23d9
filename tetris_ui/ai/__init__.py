"""The AI's thread, and the panels that show and set it."""
