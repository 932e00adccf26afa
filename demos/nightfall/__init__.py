"""Nightfall: a lamplighter holds out against the creatures of the dark, and wins back the dawn."""
