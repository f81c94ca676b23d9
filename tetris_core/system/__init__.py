"""What any program needs of the system: files, decoding, streams and child processes."""
