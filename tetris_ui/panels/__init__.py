"""The panels that explain and configure the AI, on more than one screen."""
