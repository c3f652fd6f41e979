"""The documented functions: names in, names out, and arguments checked."""
