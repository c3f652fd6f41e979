"""Networks as immutable values, the edits between them, graph questions and evidence."""
