"""Python's syntax trees as sequences of actions (Beau and Crabbé, 2022). Standard library only."""
