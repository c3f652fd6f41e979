"""The `bayesdesk` command."""
