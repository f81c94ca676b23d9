"""The compiled kernels. Internal: docs/architecture.md explains how they fit together."""
