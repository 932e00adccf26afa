"""Scenes: entities outside any world. Packing makes one from a world, and spawning puts one in."""
