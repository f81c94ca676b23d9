"""The Python side: it fills the buffers, runs a kernel and reads the answer."""
