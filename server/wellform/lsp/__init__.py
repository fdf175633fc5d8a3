"""The language server, and a small client for it."""
