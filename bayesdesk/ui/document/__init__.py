"""An open project: its undo history, its recovery copy, and the posteriors and score that follow its edits."""
