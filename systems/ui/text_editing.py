"""Editing a text field, with the keys that every desktop uses."""

from collections.abc import Callable

from mainframe_ecs.components.input.claims import Claims
from mainframe_ecs.components.input.controls import Controls
from mainframe_ecs.components.input.events import EventKind, InputEvent
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.text import carets
from mainframe_ecs.components.ui.signals import TextChanged, TextSubmitted
from mainframe_ecs.components.ui.widgets import TextField
from mainframe_ecs.systems.ui.field_view import FieldView, on_one_line
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.state import interaction_state_of

BLINK_SECONDS = 0.53  # that the caret shows for, and then hides for
_SIDEWAYS = {"ArrowLeft": -1, "ArrowRight": 1, "ui_left": -1, "ui_right": 1}


class TextEditor:
    def __init__(self, store: Store, controls: Controls, claims: Claims) -> None:
        self._store = store
        self._controls = controls
        self._claims = claims
        self._layout = store.service(Layout)
        self._state = interaction_state_of(store)

    def key(self, node: Node, event: InputEvent) -> bool:
        """Return whether the field has used an event. What it leaves may move the focus."""
        view = FieldView(node)
        key = event.key or next(iter(event.actions), "")
        if event.kind is EventKind.TEXT:
            self._replace(node, view, view.mark, event.text)
        elif shortcut := self._claims.shortcut(event):
            self._shortcut(node, view, shortcut)
        elif key in ("Backspace", "Delete"):
            other = view.mark if view.mark != view.caret else _reach(node, view, event, -1 if key == "Backspace" else 1)
            self._replace(node, view, other, "")
        elif (target := _moved_to(node, view, event, key)) is not None:
            self._select(node, view.mark if "Shift" in event.modifiers else target, target)
        elif "ui_accept" in event.actions and not _types(event):
            if event.kind is EventKind.PRESS:
                self._store.events.emit(TextSubmitted, entity=[node.entity], text=view.text)
        else:
            return _types(event)
        return True

    def click(self, node: Node, point: complex, clicks: int, *, extends: bool) -> None:
        """One click puts the caret, two select a word, and three select all."""
        view = FieldView(node)
        index = view.index_at(point)
        if clicks == 1:
            self._select(node, view.mark if extends else index, index)
        elif clicks == 2 and not node.widget.secret:
            self._select(node, *carets.word_around(view.text, index))
        else:
            self._select(node, 0, len(view.text))

    def drag(self, node: Node, point: complex) -> None:
        view = FieldView(node)
        if (index := view.index_at(point)) != view.caret:
            self._select(node, view.mark, index)

    def _shortcut(self, node: Node, view: FieldView, letter: str) -> None:
        start, end = sorted((view.mark, view.caret))
        if letter == "a":
            self._select(node, 0, len(view.text))
        elif letter == "v" and (pasted := self._controls.clipboard.strip("\r\n")):
            self._replace(node, view, view.mark, pasted.replace("\r\n", " "))
        elif letter in "cx" and start < end and not node.widget.secret:
            self._controls.clipboard = view.text[start:end]
            if letter == "x":
                self._replace(node, view, view.mark, "")

    def _replace(self, node: Node, view: FieldView, other: int, typed: str) -> None:
        """Put text in place of what lies between the caret and another index, or as much of it as fits."""
        if node.widget.read_only:
            return
        before = view.text[: min(view.caret, other)]
        after = view.text[max(view.caret, other) :]
        typed = on_one_line(typed)
        if most := node.widget.max_length:
            pieces = carets.characters(typed)[:most]
            while pieces and len(carets.characters(before + "".join(pieces) + after)) > most:
                pieces.pop()
            typed = "".join(pieces)
        if (text := before + typed + after) != view.text:
            self._store.get(node.entity, TextField).text = text
            self._store.events.emit(TextChanged, entity=[node.entity], text=text)
        self._select(node, len(before + typed), len(before + typed))

    def _select(self, node: Node, mark: int, caret: int) -> None:
        field = self._store.get(node.entity, TextField)
        field.caret = caret
        field.selection = mark - caret
        self._state.caret_seconds = 0.0
        self._layout.update()
        self._store.assign_checked(node.entity, TextField, {"_scroll": float(FieldView(node).scroll)})


def _types(event: InputEvent) -> bool:
    """Whether it is a key that gives a character, which then comes as an event of its own."""
    return len(event.key) == 1 or event.key == "Space" or (event.key.startswith("Numpad") and "Enter" not in event.key)


def _by_words(event: InputEvent) -> bool:
    return "Control" in event.modifiers or "Alt" in event.modifiers


def _reach(node: Node, view: FieldView, event: InputEvent, step: int) -> int:
    """Return the index one character, one word or all the way back (-1) or on (1) from the caret."""
    if "Meta" in event.modifiers or (_by_words(event) and node.widget.secret):
        return 0 if step < 0 else len(view.text)
    reaches: tuple[Callable[[str, int], int], ...] = (
        (carets.previous_word, carets.next_word)
        if _by_words(event)
        else (carets.previous_character, carets.next_character)
    )
    return reaches[step > 0](view.text, view.caret)


def _moved_to(node: Node, view: FieldView, event: InputEvent, key: str) -> int | None:
    """Return where a key moves the caret, if it is one that does."""
    if key in ("Home", "ui_home", "End", "ui_end"):
        return 0 if key in ("Home", "ui_home") else len(view.text)
    if key not in _SIDEWAYS:
        return None
    step = _SIDEWAYS[key]
    step_in_text = -step if view.words.layout().lines[0].is_right_to_left else step
    if _by_words(event) or "Meta" in event.modifiers:
        return _reach(node, view, event, step_in_text)
    if view.mark != view.caret and "Shift" not in event.modifiers:
        return min(view.mark, view.caret) if step_in_text < 0 else max(view.mark, view.caret)
    return view.beside_caret(step)
