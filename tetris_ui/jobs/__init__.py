"""The threads of the AI, and the loading of its kernels."""
