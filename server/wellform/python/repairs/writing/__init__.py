"""How rules change a file without disturbing its layout."""
