"""Sounds, and what a world wants to be heard."""
