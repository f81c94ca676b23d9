"""Live games without Qt, for the window and the lab alike. Internal."""
