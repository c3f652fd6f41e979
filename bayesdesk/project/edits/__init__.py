"""A user's edits. Each is a pure function from project to project."""
