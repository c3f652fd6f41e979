"""A module for each subcommand, with its SUMMARY, `add_options` and `run`."""
