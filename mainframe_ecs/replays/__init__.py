"""Recorded input, and digests of state to tell when two runs part."""
