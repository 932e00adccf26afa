"""Buildings on a grid, and the rules for placing them."""
