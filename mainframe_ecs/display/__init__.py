"""Showing a world: `Renderer`, the window with its loop and its input devices, and the debug overlay."""
