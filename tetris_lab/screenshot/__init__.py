"""Reads the board in a screenshot: from a file to pixels, to a grid, to cells, to a stack."""
