"""Sorting instances without allocating."""

import numpy as np

from mainframe_ecs.components.math.arrays import Array, Scratch


def gather(values: Array, indices: Array, out: Array) -> Array:
    """`values[indices]`, into `out`. Any mode but "raise" spares `take` a temporary copy."""
    return values.take(indices, out=out, mode="wrap") if len(indices) else out


def sort_by(keys: list[Array], scratch: Scratch) -> Array | None:
    """Return the stable order by int64 keys, the first deciding most, or None if all tie. The keys are overwritten.

    Sorting one array that packs the keys and the index is about ten times faster than a stable `argsort`.
    """
    count = len(keys[0])
    spans = [(key, int(key.min()), int(key.max())) for key in keys] if count > 1 else []
    varying = [(key, low, (high - low).bit_length()) for key, low, high in spans if high > low]
    if not varying:
        return None
    index_bits = (count - 1).bit_length()
    if sum(bits for _, _, bits in varying) + index_bits > 63:
        return np.lexsort([key for key, _, _ in reversed(varying)])
    packed = varying[0][0]
    for key, low, bits in varying:
        key -= low
        if key is not packed:
            packed <<= bits
            packed |= key
    packed <<= index_bits
    packed |= scratch.ramp(count)
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed
