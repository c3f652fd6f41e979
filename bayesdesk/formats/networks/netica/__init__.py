"""Netica's DNE (DNET-1)."""
