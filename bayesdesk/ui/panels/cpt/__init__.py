"""The Table panel, which edits a node's conditional probability table (CPT) or other distribution."""
