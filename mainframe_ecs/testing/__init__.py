"""Helpers for headless tests of a game. They need no test framework; with pytest, the plugin adds a `world` fixture."""

import lazy_loader as _lazy_loader

# pytest imports the plugin at every start, and that must not load the engine.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
