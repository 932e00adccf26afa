"""Culling, sorting and batching, with no GPU."""
