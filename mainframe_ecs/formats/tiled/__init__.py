"""Tiled maps. World coordinates are Tiled's own pixels."""
