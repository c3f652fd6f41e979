"""Learning arcs, tables and hidden classes."""
