"""Aseprite's own files and its exported sheets, and the atlases that other packers write in the same JSON."""
