"""The native format: versioned JSON that holds a whole project. docs/file-formats.md describes it."""
