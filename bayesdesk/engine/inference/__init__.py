"""Exact and sampled posteriors."""
