"""The value that is edited and saved: a network with its diagram, evidence and data."""
