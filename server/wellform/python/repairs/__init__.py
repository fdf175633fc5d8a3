"""Exact repairs for Bandit's findings: one rule a file, documented in its docstring."""
