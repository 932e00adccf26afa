"""Scripts: `async` functions that run on the tick clock."""
