"""Shapes, colliders and bodies."""
