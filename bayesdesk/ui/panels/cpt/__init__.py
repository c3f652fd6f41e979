"""The spreadsheet for a node's distribution."""
