"""The pipeline: generate, clean, score, rank, repair. Knows no language and no model."""
