"""The game whose own components the editor offers. Only `--game` imports one: opening a file never does."""

import dataclasses
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.schema.schema import is_engine_class
from mainframe_ecs.components.storage.component import Component


class Game(NamedTuple):
    name: str  # as it was given: a module's name, or the path of its file
    module: ModuleType
    kinds: list[type]


def import_game(name: str) -> Game:
    """Import a module, and find the components and dataclasses of it and of the modules beside it that it imports."""
    path = Path(name)
    is_file = path.suffix == ".py"
    if is_file and not path.is_file():
        raise FileNotFoundError(f"there is no game at {path}; check the path, which starts from {Path.cwd()}")
    module_name = path.stem if is_file else name
    sys.path.insert(0, str(path.parent.absolute() if is_file else Path.cwd()))
    known = set(sys.modules)
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):  # the game's own import has failed
            raise
        raise ValueError(f"there is no module {name!r} in {Path.cwd()}; give its name, or its .py file") from None
    file = Path(getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")).absolute()
    if is_file and not (file.is_file() and file.samefile(path)):
        raise ValueError(f"Python already has a module named {module_name}; give {path.name} another name")
    folder = file.parents[max(module_name.count(".") - (file.stem != "__init__"), 0)] if file.is_file() else file
    own = [module, *(each for key, each in list(sys.modules.items()) if key not in known and _lies_in(each, folder))]
    names = {each.__name__ for each in own}
    classes = [each for one in own for each in vars(one).values() if isinstance(each, type)]
    kinds = {each for each in classes if _is_array_kind(each) or (_is_plain_kind(each) and each.__module__ in names)}
    return Game(name, module, sorted(kinds, key=lambda each: (each.__name__, each.__module__)))


def _lies_in(module: object, folder: Path) -> bool:
    """A virtual environment may be in the game's folder too."""
    file = Path(getattr(module, "__file__", None) or "/")
    return file.is_relative_to(folder) and "site-packages" not in file.relative_to(folder).parts


def _is_array_kind(kind: type) -> bool:
    return issubclass(kind, Component) and not is_engine_class(kind) and layout_of(kind).kind is kind


def _is_plain_kind(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) and not is_engine_class(kind)
