"""Exporting pictures and tables from the window."""
