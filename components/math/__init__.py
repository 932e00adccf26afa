"""Vectors, transforms and curves."""
