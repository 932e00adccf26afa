"""Moving particles in the tick, and keeping them in snapshots."""
