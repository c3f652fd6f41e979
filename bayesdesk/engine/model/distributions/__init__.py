"""The kinds of conditional probability distribution (CPD) that a node can have, one to a file."""
