"""Python text: the parser, logical lines and error recovery. Knows nothing of meaning."""
