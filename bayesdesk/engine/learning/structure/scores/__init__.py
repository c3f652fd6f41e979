"""Scores of families, which the searches add up."""
