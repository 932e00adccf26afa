"""Replaying the checks of a recording of the first edition, in which a few kinds of value had other digests."""

import re
from types import EllipsisType, SimpleNamespace

from mainframe_ecs.components.schema.record import Record
from mainframe_ecs.components.sound.voice import Voice
from mainframe_ecs.components.storage.views import CopyView
from mainframe_ecs.state.digests import holds_any
from mainframe_ecs.state.fingerprints import Fingerprint, Label, changes
from mainframe_ecs.state.scene import Scene

_CHANGED = (Record, CopyView, Scene, Voice, SimpleNamespace, re.Pattern, EllipsisType)
_THEIR_LABELS = {form.format(kind.__name__) for kind in _CHANGED for form in ("{}", "resources[{}]")}


def incomparable(expected: Fingerprint, state: Fingerprint) -> set[Label]:
    """Return the fields that differ and hold one of those kinds, so that their difference tells nothing."""
    found = set()
    for label, before in expected.items():
        now = state.get(label)
        if now is None:
            # A namespace had one more field, `__dict__`, which repeated the others.
            if label[0] in _THEIR_LABELS or label[1] == "__dict__":
                found.add(label)
        elif now.value_of is not None:
            change = changes(before, now)
            entities = change.entities[change.digests != 0].tolist()
            if any(holds_any(now.value_of(entity), _CHANGED) for entity in entities):
                found.add(label)
    return found
