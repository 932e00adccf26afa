"""What the state of a type is: its fields, with their types, defaults and limits."""
