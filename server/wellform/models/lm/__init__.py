"""A pretrained causal language model, decoded under a constraint."""
