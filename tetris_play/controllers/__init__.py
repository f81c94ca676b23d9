"""What moves a seat's piece: a human's keys, or an AI's moves."""
