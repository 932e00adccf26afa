"""Paths, flow fields and sight over tile layers. The searches are scipy's."""
