"""Adding amounts to fields, where an entity may be named many times."""

from functools import partial
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.store import Store

_SAFE = 2.0**62  # a sum of whole numbers that stays below this cannot overflow an int64


def accumulate(store: Store, entities: Any, kind: type[Component], amounts: dict[str, Any]) -> None:
    chosen = store.ids.listed(entities)
    checked = {
        name: _checked(layout_of(kind).public_field(name).field, amount, len(chosen))
        for name, amount in amounts.items()
    }
    store.edit_in_turn(chosen, kind, partial(_add, store, kind, checked))


def _checked(spec: Field, amount: Any, count: int) -> Array:
    """Return an amount for each entity."""
    if spec.holds or spec.enum or spec.is_entity or spec.dtype.kind == "b":
        raise TypeError(f"{spec.label} is not a quantity, so nothing can be added to it; use world.set")
    name = f"the amount for {spec.label}"
    array = checks.numbers(amount, name)
    if array.shape not in (spec.shape, (count, *spec.shape)):
        one = f"shape {spec.shape}" if spec.shape else "one number"
        raise ValueError(f"{name} is {checks.show(amount)}; give {one}, or one for each of the {count} ids")
    if spec.dtype.kind != "f" and array.dtype.kind == "f" and (array != np.floor(array)).any():
        raise ValueError(f"{name} is {checks.show(amount)}; give whole numbers")
    return array if array.ndim > len(spec.shape) else array[None].repeat(count, axis=0)


def _add(store: Store, kind: type[Component], amounts: dict[str, Array], entities: Array, places: Array) -> None:
    distinct, which = np.unique(entities, return_inverse=True)
    selection = store.select(distinct, kind)
    totals = {}
    for name, amount in amounts.items():
        spec = kind._fields[name]
        sums = _sums(selection.get(name), which, amount[places])
        valid = np.asarray((sums >= spec.low) & (sums <= spec.high), bool)
        if not valid.all():
            row = int(np.argwhere(~valid)[0][0])
            raise ValueError(
                f"{spec.label} of {store.describe(distinct.item(row))} would come to {checks.show(sums[row])}; "
                f"keep it from {spec.low:g} to {spec.high:g}, or give the field a wider type"
            )
        totals[name] = sums.astype(spec.dtype)
    store.assign_checked(distinct, kind, totals)


def _sums(values: Array, which: Array, amounts: Array) -> Array:
    """Add in a type that is wide enough for no total to wrap round."""
    with np.errstate(all="ignore"):  # a total that is not finite is reported
        if values.dtype.kind == "f":
            sums = values.astype(np.result_type(values, np.float64))
        elif np.abs(values.astype(float)).max(initial=0) + np.abs(amounts.astype(float)).sum() < _SAFE:
            sums = values.astype(np.int64)
            amounts = amounts.astype(np.int64)
        else:
            sums = values.astype(object)
            amounts = np.asarray(np.frompyfunc(int, 1, 1)(amounts))
        np.add.at(sums, which, amounts)
    return sums
