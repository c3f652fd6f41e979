"""Approximate inference by blocked Gibbs sampling."""
