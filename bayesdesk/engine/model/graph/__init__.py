"""Questions about the arcs alone."""
