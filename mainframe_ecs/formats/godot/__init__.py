"""Godot 4 text scenes and resources."""
