"""The keys, text and clipboard of a line of a `.mreplay`, which format 2 added."""

from typing import Any

from mainframe_ecs.components.input.events import STILL, Detail, EventKind, Held, InputEvent
from mainframe_ecs.components.input.keys import MODIFIERS, checked_key
from mainframe_ecs.components.schema import checks
from mainframe_ecs.formats.document import Node

_KINDS = {kind.value: kind for kind in EventKind}


def written_detail(detail: Detail) -> dict[str, Any]:
    return {
        "events": [_written_event(event, event.index in detail.taken) for event in detail.events],
        "keys": [
            _given({"key": each.key, "strength": each.strength, "actions": each.actions, "taken": each.is_taken})
            for each in detail.held
        ],
        "captured": detail.captured,
        "layout": dict(detail.layout),
        "clipboard": [] if detail.clipboard is None else [detail.clipboard],
    }


def _written_event(event: InputEvent, is_taken: bool) -> dict[str, Any]:
    return _given(
        {
            "kind": event.kind.value,
            "key": event.key,
            "text": event.text,
            "actions": event.actions,
            "modifiers": event.modifiers,
            "pointer": any(event.pointer) and event.pointer,
            "taken": is_taken,
        }
    )


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def read_detail(given: dict[str, Node]) -> Detail:
    events = given["events"].items()
    clipboard = given["clipboard"].items()
    if len(clipboard) > 1:
        raise given["clipboard"].refusal("a list of at most one text")
    return Detail(
        tuple([_event(each, index) for index, each in enumerate(events)]),
        frozenset(index for index, each in enumerate(events) if each["taken"].flag()),
        tuple([_held(each) for each in given["keys"].items()]),
        _key(given["captured"]),
        tuple([(checked_key(key), _text(each)) for key, each in given["layout"].entries().items()]),
        _text(clipboard[0]) if clipboard else None,
    )


def _event(node: Node, index: int) -> InputEvent:
    kind = node["kind"].choice(_KINDS)
    modifiers = [each.choice({key: key for key in MODIFIERS}) for each in node["modifiers"].items()]
    text = _text(node["text"]) if kind is EventKind.TEXT else ""
    pointer = checks.pair(node["pointer"].numbers(2, STILL), "pointer")
    return InputEvent(kind, _key(node["key"]), _actions(node), text, tuple(modifiers), pointer, index)


def _held(node: Node) -> Held:
    strength = checks.number(node["strength"].number(), "a key's strength", 0, 1)
    return Held(_key(node["key"]), strength, _actions(node), node["taken"].flag())


def _key(node: Node) -> str:
    return node.string("") and checked_key(node.string())


def _actions(node: Node) -> tuple[str, ...]:
    return tuple([each.string() for each in node["actions"].items()])


def _text(node: Node) -> str:
    try:
        node.string().encode()
    except UnicodeEncodeError:
        raise node.refusal("text with no half of a surrogate pair") from None
    return node.string()
