"""Collision geometry, characters, areas and the Box2D world."""
