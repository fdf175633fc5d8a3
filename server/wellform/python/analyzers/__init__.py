"""One analyzer a file or folder. `checker.py` lists them."""
