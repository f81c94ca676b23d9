"""Players that users write: one function, `choose(position)`. docs/your-own-player.md is the guide."""
