"""Timers, and the events of things that change with time."""
