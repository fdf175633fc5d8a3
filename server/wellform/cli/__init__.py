"""The `wellform` command."""
