"""Tables and structure from data."""
