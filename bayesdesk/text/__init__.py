"""Reading and printing numbers, names and messages."""
