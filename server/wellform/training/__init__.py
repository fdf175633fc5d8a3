"""Training the tree model."""
