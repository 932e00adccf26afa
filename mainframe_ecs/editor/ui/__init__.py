"""The panels. They draw the state of an `Editor`, and call its tools."""
