"""Controls as one of the canvas's drawables."""

from functools import lru_cache

from mainframe_ecs.components.canvas.figures import Figure, Part
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.widgets import ProgressBar, TextField
from mainframe_ecs.systems.canvas.figures import Figures
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.painting import Bar, Mood, parts_of
from mainframe_ecs.systems.ui.repaints import Repaints
from mainframe_ecs.systems.ui.state import attention_of
from mainframe_ecs.systems.ui.text_editing import BLINK_SECONDS


class ControlFigure(Figure):
    """A control is picked by its rectangle, even where it draws nothing."""

    def __init__(self, parts: list[Part], width: float, height: float) -> None:
        self._parts = parts
        self._bounds = Bounds(0, 0, width, height)

    def parts(self) -> list[Part]:
        return self._parts

    def pick_bounds(self) -> Bounds:
        return self._bounds


@lru_cache(1024)
def _bar_figure(bar: Bar, width: float, height: float) -> ControlFigure:
    """Health bars are many and alike, so they share figures. A change of less than a pixel then draws nothing again."""
    return ControlFigure(bar.patches(), width, height)


class ControlFigures(Figures):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._layout = store.service(Layout)
        self._repaints = store.service(Repaints)
        self._attention = attention_of(store)
        self._read_to = -1
        self._doing = self._what_the_player_does()

    def refresh(self) -> None:
        """A still screen costs the same whatever is on it, since no figure is looked at."""
        self._layout.update()
        if self._read_to != self._repaints.count or self._doing != self._what_the_player_does():
            super().refresh()

    def follow(self) -> None:
        nodes = self._layout.nodes.by_entity
        changed = self._repaints.since(self._read_to)
        before = self._doing
        now = self._what_the_player_does()
        if changed is None:
            self.put_all({entity: self._figure_of(node) for entity, node in nodes.items()})
        else:
            for entity in changed.union(before[:3], now[:3]) if now != before else changed:
                self.put(entity, self._figure_of(nodes[entity]) if entity in nodes else None)
        self._read_to = self._repaints.count
        self._doing = now

    def _what_the_player_does(self) -> tuple[int, int, int, int, bool, bool]:
        """The first three are controls."""
        now = self._attention
        return now.focus, now.hovered, now.held, now.hovered_tab, now.is_held_by_pointer, self._shows_caret()

    def _shows_caret(self) -> bool:
        return self._attention.caret_seconds < BLINK_SECONDS

    def _figure_of(self, node: Node) -> ControlFigure:
        if node.kind is ProgressBar and not (node.panel or node.popup or node.widget.show_percent):
            return _bar_figure(Bar.of(node), *node.size)
        now = self._attention
        is_hovered = now.hovered == node.entity
        is_focused = now.focus == node.entity
        mood = Mood(
            is_hovered=is_hovered,
            is_pressed=now.held == node.entity and (is_hovered or not now.is_held_by_pointer),
            is_focused=is_focused,
            hovered_tab=now.hovered_tab if is_hovered else -1,
            shows_caret=is_focused and node.kind is TextField and self._shows_caret(),
        )
        return ControlFigure(parts_of(node, mood), *node.size)
