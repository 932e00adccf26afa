"""Textures, and the image files that they come from."""
