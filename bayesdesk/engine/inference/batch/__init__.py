"""Exact inference on every row of a data set at once."""
