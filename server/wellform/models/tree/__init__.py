"""The encoder-decoder that turns a sentence into a syntax tree."""
