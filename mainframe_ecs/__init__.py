"""A data-oriented ECS runtime for 2D games. The names in `__all__`, which `__init__.pyi` lists, are the public API."""

import sys as _sys

import lazy_loader as _lazy_loader

from mainframe_ecs.commands import checkout as _checkout

# In a checkout the three lower folders lie beside this one; an install puts them inside it.
if _checkout.IS_CHECKOUT:
    __path__.append(_checkout.ROOT)

# With a stale build this import must still succeed, so that pytest can start and `doctor` can report.
if _barrier := _checkout.barrier():
    _sys.meta_path.insert(0, _barrier)

# Nothing loads until it is used, so that pytest, which imports this for the plugin, starts no slower.
_import, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    globals()[name] = found = _import(name)
    return found
