"""The game that `mainframe-ecs new` writes."""
