"""Mixing with numpy, and the only output to miniaudio."""
