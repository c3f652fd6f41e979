"""Searches for arcs, the confidence in them, and what each would gain."""
