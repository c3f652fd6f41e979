"""Data files: each reader yields coded raw cells."""
