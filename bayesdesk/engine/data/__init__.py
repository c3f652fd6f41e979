"""Coded columns, the recipe that makes them from raw cells, and counting."""
