"""Finding good weights: three optimisers, and the run that feeds them games."""
