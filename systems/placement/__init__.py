"""From shapes to cells, and from cells to a verdict."""
