"""The theme, and controls that know nothing of a document."""
