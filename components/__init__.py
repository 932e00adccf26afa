"""What there is: data and its invariants."""
