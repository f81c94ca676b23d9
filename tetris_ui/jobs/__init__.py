"""Work off the window's thread: the AI's requests, other long tasks, and the loading of the kernels."""
