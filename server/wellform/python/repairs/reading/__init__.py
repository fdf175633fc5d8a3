"""What rules need to know about a file. Built on `ast`, which is fast on whole files."""
