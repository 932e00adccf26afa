"""What each tick of a run saw of its input and, if asked, how the state changed."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.input.events import Sample
from mainframe_ecs.state.fingerprints import Digests, Fingerprint, Label, changes

EDITION = 2  # of the digests and of the engine's own arithmetic, which a recording's checks depend on


class Frame(NamedTuple):
    """The window counts as input, because the pointer's place in the world and streaming depend on it."""

    sample: Sample
    window_size: tuple[int, int]
    pixel_ratio: float


@dataclass
class InputLog:
    """What a recording holds. `frames` and `checks` go by the tick from its start, and have only what changed."""

    ticks: int = 0
    is_open: bool = True
    edition: int = EDITION
    frames: dict[int, Frame] = field(default_factory=dict)
    checks: dict[int, Fingerprint] = field(default_factory=dict)


class Recording:
    """It grows with each tick until `stop`. `mf.save` writes it as .mreplay, and `mf.load` reads it back."""

    def __init__(self, tick_rate: float, seed: int) -> None:
        self._tick_rate = tick_rate
        self._seed = seed
        self._log = InputLog()

    @property
    def ticks(self) -> int:
        return self._log.ticks

    @property
    def tick_rate(self) -> float:
        return self._tick_rate

    @property
    def seed(self) -> int:
        """That of the world that it was recorded in."""
        return self._seed

    def stop(self) -> None:
        self._log.is_open = False

    def __repr__(self) -> str:
        return f"<Recording of {self._log.ticks} ticks at {self._tick_rate:g} a second>"


def log_of(recording: Recording) -> InputLog:
    return recording._log


def shortened(found: Fingerprint) -> Fingerprint:
    """With digests of 32 bits, as a file keeps them. None is 0."""
    return {label: each._replace(digests=each.digests >> np.uint64(32) | np.uint64(1)) for label, each in found.items()}


def difference(before: Fingerprint, after: Fingerprint) -> Fingerprint:
    found = {label: changes(before.get(label), after.get(label)) for label in {**after, **before}}
    return {label: each for label, each in found.items() if len(each.entities)}


def applied(before: Digests | None, change: Digests) -> Digests:
    entities = change.entities
    digests = change.digests
    if before is not None:
        entities = np.append(entities, before.entities)
        digests = np.append(digests, before.digests)
    entities, first = np.unique(entities, return_index=True)
    return Digests(entities[digests[first] != 0], digests[first][digests[first] != 0])


def labels_of(recording: Recording) -> list[Label]:
    return list({label: None for check in log_of(recording).checks.values() for label in check})
