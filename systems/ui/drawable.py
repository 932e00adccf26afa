"""Controls as one of the canvas's drawables."""

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.widgets import ProgressBar, TextField
from mainframe_ecs.systems.canvas.figures import Figures
from mainframe_ecs.systems.ui.bars import Bar, bar_of, filled_length, shares_in
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.painting import DrawState, parts_of
from mainframe_ecs.systems.ui.repaints import Repaints
from mainframe_ecs.systems.ui.shapes import ControlFigure
from mainframe_ecs.systems.ui.state import interaction_state_of
from mainframe_ecs.systems.ui.text_editing import BLINK_SECONDS


class ControlFigures(Figures):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._layout = store.service(Layout)
        self._repaints = store.service(Repaints)
        self._state = interaction_state_of(store)
        self._bar_versions = store.versions(ProgressBar)
        self._bars_version = -1
        self._shares: Array = np.zeros(0)  # of the progress bars, by the indices of their entities
        self._rooms: Array = np.zeros(0)  # likewise: the pixels that a full one fills
        self._plain_bars: dict[int, Bar] = {}  # of the controls that are a bar and no more
        self._read_to = -1
        self._activity = self._current_activity()

    def refresh(self) -> None:
        """A still screen costs the same whatever is on it, since no figure is looked at."""
        self._layout.update()
        is_edited = self._read_to != self._repaints.count or self._bars_version != self._bar_versions.latest
        if is_edited or self._activity != self._current_activity():
            super().refresh()

    def follow(self) -> None:
        nodes = self._layout.nodes.by_entity
        changed = self._repaints.since(self._read_to)
        before = self._activity
        now = self._current_activity()
        refilled = self._read_shares()
        if changed is None:
            self._plain_bars.clear()
            self.put_all({entity: self._figure_of(node) for entity, node in nodes.items()})
        else:
            for entity in changed.union(before[:3], now[:3]) if now != before else changed:
                self._plain_bars.pop(entity, None)
                self.put(entity, self._figure_of(nodes[entity]) if entity in nodes else None)
            for entities in refilled:
                self._refill(entities)
        self._read_to = self._repaints.count
        self._activity = now

    def _read_shares(self) -> list[Array]:
        """Return, for each table, the bars that are not as full as they were."""
        if self._bars_version == self._bar_versions.latest:
            return []
        if (missing := len(self.store.ids.live) - len(self._shares)) > 0:
            self._shares = np.pad(self._shares, (0, missing))
            self._rooms = np.pad(self._rooms, (0, missing))
        refilled = []
        for column in self.store.columns(ProgressBar):
            if column.versions.latest > self._bars_version:
                entities = column.table.entities
                indices = entities & INDEX
                shares = shares_in(column)
                refilled.append(entities[shares != self._shares[indices]])
                self._shares[indices] = shares
        self._bars_version = self._bar_versions.latest
        return refilled

    def _refill(self, entities: Array) -> None:
        nodes = self._layout.nodes.by_entity
        indices = entities & INDEX
        lengths = filled_length(self._shares[indices], self._rooms[indices])
        ids = entities.tolist()
        bars = zip(ids, map(self._plain_bars.get, ids), lengths, strict=True)
        self.put_each(ids, [self._figure_of(nodes[each]) if bar is None else bar[length] for each, bar, length in bars])

    def _current_activity(self) -> tuple[int, int, int, int, bool, bool]:
        """The first three are controls."""
        now = self._state
        return now.focus, now.hovered, now.held, now.hovered_tab, now.is_held_by_pointer, self._shows_caret()

    def _shows_caret(self) -> bool:
        return self._state.caret_seconds < BLINK_SECONDS

    def _figure_of(self, node: Node) -> ControlFigure:
        share = self._shares.item(node.entity & INDEX) if node.kind is ProgressBar else 0
        if node.kind is ProgressBar and not (node.panel or node.popup or node.widget.show_percent):
            bar = self._plain_bars[node.entity] = bar_of(node)
            self._rooms[node.entity & INDEX] = bar.room
            return bar[filled_length(share, bar.room)]
        now = self._state
        is_hovered = now.hovered == node.entity
        is_focused = now.focus == node.entity
        state = DrawState(
            is_hovered=is_hovered,
            is_pressed=now.held == node.entity and (is_hovered or not now.is_held_by_pointer),
            is_focused=is_focused,
            hovered_tab=now.hovered_tab if is_hovered else -1,
            shows_caret=is_focused and node.kind is TextField and self._shows_caret(),
            share=share,
        )
        return ControlFigure(parts_of(node, state), *node.size)
