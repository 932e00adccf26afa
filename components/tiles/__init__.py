"""Cells, tile sets and tile map layers."""
