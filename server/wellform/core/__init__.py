"""Frozen data and the protocols between the layers. Standard library only."""
