"""The one list of the kinds of thing that draw."""

from collections.abc import Callable
from functools import partial

from mainframe_ecs.components.canvas.drawing import Drawing, figure_of_drawing
from mainframe_ecs.components.canvas.text import Text, figure_of_text
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.drawable import Drawable
from mainframe_ecs.systems.canvas.figures import ComponentFigures
from mainframe_ecs.systems.canvas.layers import TileLayers
from mainframe_ecs.systems.canvas.sprites import AnimatedSprites, Sprites


class Kinds(list[Callable[[Store], Drawable]]):
    """The factories of a world's drawables. On one entity, an earlier kind draws under a later one."""

    def __init__(self, store: Store) -> None:
        self += [TileLayers, AnimatedSprites, Sprites]
        self.append(partial(ComponentFigures, kind=Drawing, figure_of=figure_of_drawing))
        self.append(partial(ComponentFigures, kind=Text, figure_of=figure_of_text))


def register(store: Store, make: Callable[[Store], Drawable]) -> None:
    """Have a world draw and pick one more kind. A feature does this when it is first used, so others never load it."""
    store.service(Kinds).append(make)


class Drawables(list[Drawable]):
    """One drawable of each kind."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kinds = store.service(Kinds)

    def refresh(self) -> None:
        """Follow the world. A callback that changes the world makes it go round once more, but no more than that."""
        for _ in range(2):
            layout = self._store.layout
            while len(self) < len(self._kinds):
                self.append(self._kinds[len(self)](self._store))
            for drawable in self:
                drawable.refresh()
            if layout == self._store.layout:
                return
