"""Where an entity is: its position, rotation and scale."""
