"""The compiled part of training: the games that each network learns from, and backpropagation."""
