"""Culling, sorting and batching, in numpy alone."""
