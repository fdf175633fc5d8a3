"""One repair rule a file. `catalog` finds them, and their docstrings are their manual."""
