"""Saying where two runs parted."""

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import DivergenceError
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.fingerprints import Digests, Fingerprint, Label, changes

_LISTED = 6
CURE = "Look for a clock, a set's order, or randomness that is not world.rng, in what writes it"


def require_same(store: Store, tick: int, first: Fingerprint, second: Fingerprint, *, cure: str = CURE) -> None:
    """Raise `DivergenceError` for the first field in which they differ."""
    differences = {label: changes(first.get(label), second.get(label)).entities for label in {**first, **second}}
    labels = [label for label, entities in differences.items() if len(entities)]
    if not labels:
        return
    label = labels[0]
    entities = differences[labels[0]]
    entity = entities.item(0)
    where = _dotted(label) + (f" of {store.describe(entity)}" if entity else "")
    values = [_shown(side.get(label), entity) for side in (first, second)]
    report = f"the runs part at tick {tick}, in {where}"
    report += f": {values[0]} against {values[1]}" if all(values) and values[0] != values[1] else ""
    report += f". It differs for {len(entities) - 1} more entities" if len(entities) > 1 else ""
    report += f". These differ too: {', '.join(map(_dotted, labels[1:][:_LISTED]))}" if labels[1:] else ""
    raise DivergenceError(f"{report}. {cure}", tick, entity or None, *label)


def _dotted(label: Label) -> str:
    return ".".join(filter(None, label))


def _shown(side: Digests | None, entity: int) -> str | None:
    if side is None or entity not in side.entities:
        return "nothing"
    value = side.value_of and side.value_of(entity)
    return None if side.value_of is None or isinstance(value, bytes) else checks.show(value)[:100]
