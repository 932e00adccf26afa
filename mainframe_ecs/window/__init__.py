"""The window: its loop, its surface and its input devices."""
