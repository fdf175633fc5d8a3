"""Measurements of the product's own pipeline."""
