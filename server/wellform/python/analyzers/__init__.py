"""Adapters that turn an analyzer's output into findings."""
