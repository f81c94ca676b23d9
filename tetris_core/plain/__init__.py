"""What surrounds the plain search of tetris_ai.py."""
