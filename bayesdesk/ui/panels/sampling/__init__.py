"""Watching Gibbs sampling."""
