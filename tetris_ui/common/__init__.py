"""Widgets, colours, drawing and charts that every screen uses."""
