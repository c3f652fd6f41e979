"""What the panels share: their base class, tables and plots."""
