"""What names and values mean, in one file and across the project."""
