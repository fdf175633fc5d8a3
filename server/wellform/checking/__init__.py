"""Check and fix saved files in bulk. Nothing here prints, and nothing loads a model."""
