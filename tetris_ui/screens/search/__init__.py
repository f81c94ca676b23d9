"""The Search view: a decision opened up into its tree, its evaluations and a slow replay."""
