"""Emitters, the values that describe them, and their pools of live particles."""
