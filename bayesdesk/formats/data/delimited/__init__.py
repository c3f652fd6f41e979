"""Text tables such as CSV: the separator, titles, headers and rows that are no cases are found unaided."""
