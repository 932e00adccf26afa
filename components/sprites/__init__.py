"""Sprites, sprite sheets and flipbooks."""
