"""Text in and out: decoding, atomic files and board text."""
