"""The manual, the examples and the log."""
