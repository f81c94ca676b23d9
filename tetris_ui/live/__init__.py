"""The games that are being played in the window, each with its session and clock."""
