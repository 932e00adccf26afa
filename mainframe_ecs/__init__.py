"""A data-oriented ECS runtime for 2D games. The names in `__all__`, which `__init__.pyi` lists, are the public API."""

import os as _os

import lazy_loader as _lazy_loader

# In a checkout the three lower folders lie beside this one; an install puts them inside it.
if not _os.path.isdir(_os.path.join(__path__[0], "components")):
    __path__.append(_os.path.dirname(__path__[0]))

# Nothing loads until it is used, so that pytest, which imports this for the plugin, starts no slower.
_import, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    globals()[name] = found = _import(name)
    return found
