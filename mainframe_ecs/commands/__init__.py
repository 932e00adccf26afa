"""What the `mainframe-ecs` command does. `cli` parses its arguments."""
