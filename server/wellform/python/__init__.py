"""Python as a target language: its grammar, cleaning rules and analyzers."""
