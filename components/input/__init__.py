"""Keys, and the actions that a game reads."""
