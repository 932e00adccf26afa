"""Moving all the characters' origins among their obstacles, without ever entering one."""

from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.systems.physics.convex import clip_motion
from mainframe_ecs.systems.physics.obstacles import Pairs

_TOUCH = 1e-6  # pixels: a character that has just been stopped is this far outside, whatever the rounding
_FAR = 1e12  # added to a pair's gaps to switch it off
_PUSHES = 4


class Contacts(NamedTuple):
    """At most one for each character."""

    who: Array
    pair: Array
    normal: Array
    share: Array  # of the motion


class Sweeper:
    """`gaps` are measured from the origins as they were at the start; `moved` is how far each has come since."""

    def __init__(self, pairs: Pairs, origins: Array, safe_margin: Array) -> None:
        self.pairs, self.owner = pairs, pairs.owner
        self._turned = pairs.normals.conjugate()
        self.gaps = pairs.gaps + self._rates(origins) + (_TOUCH - safe_margin).take(self.owner)
        self.moved = np.zeros(len(origins), np.complex128)

    def gaps_now(self) -> Array:
        return np.asarray(self.gaps + self._rates(self.moved))

    def switch_off(self, pairs: Array) -> None:
        self.gaps[:, pairs] += _FAR

    def cast(self, motion: Array, ignoring: Array | None = None) -> Contacts | None:
        """What each character would meet first along a motion. Nothing moves."""
        rates = self._rates(motion)
        entries, met = clip_motion(self.gaps_now(), rates)
        pair = (met if ignoring is None else met & ~ignoring).nonzero()[0]
        if not len(pair):
            return None
        entries = entries.take(pair, axis=1)
        # At a corner two planes are crossed at once, and the real surface is the one to report.
        plane = (entries + self.pairs.solid.take(pair, axis=1) * 1e-9).argmax(axis=0)
        real = self.pairs.solid[plane, pair]
        share = np.maximum(entries.max(axis=0) + _TOUCH / rates[plane, pair], 0)
        if not real.all():
            pair, plane, share = pair[real], plane[real], share[real]
        return self._first(pair, plane, share) if len(pair) else None

    def depths(self, pairs: Array) -> tuple[Array, Array]:
        """For some pairs, the real surface that is nearest, and how far inside it the character is."""
        gaps = np.where(self.pairs.solid.take(pairs, axis=1), self.gaps_now().take(pairs, axis=1), -_FAR)
        return gaps.argmax(axis=0), _TOUCH - gaps.max(axis=0)

    def overlapping(self, within: float = 0) -> Array:
        return np.asarray((self.gaps_now().max(axis=0) < within).nonzero()[0])

    def run_over(self, travel: Array) -> Contacts | None:
        """Push characters ahead of the obstacles that came at them. `travel` is by pair, and already done."""
        rates, now = -(self._turned * travel).real, self.gaps_now()
        entries, met = clip_motion(now - rates, rates)
        pair = met.nonzero()[0]
        plane = entries[:, pair].argmax(axis=0)
        pair, plane = (each[self.pairs.solid[plane, pair]] for each in (pair, plane))
        if not len(pair):
            return None
        push = self._first(pair, plane, now[plane, pair] - _TOUCH)
        return self._push(push, -push.share, ignoring=np.isin(self.pairs.entity, self.pairs.entity[push.pair]))

    def recover(self, shares: Array | None) -> list[Contacts]:
        """Ease characters out of what they overlap. `shares` is, by pair, how much of the way is theirs to go."""
        contacts: list[Contacts] = []
        for _ in range(_PUSHES):
            pair = self.overlapping()
            if not len(pair):
                return contacts
            plane, depth = self.depths(pair)
            # Tiles first, so that no body pushes a character into them. Then the shortest push, which may well
            # end the other overlaps too, as with a thin wall's far side.
            push = self._first(pair, plane, depth + _FAR**0.5 * (self.pairs.body[pair] >= 0))
            distance = self.depths(push.pair)[1]
            contacts.append(self._push(push, distance if shares is None else distance * shares[push.pair]))
            self._pin(push.pair)
        self._pin(self.overlapping())
        return contacts

    def _push(self, push: Contacts, distance: Array, ignoring: Array | None = None) -> Contacts:
        """Move along the contacts' normals, as far as other obstacles allow."""
        motion = np.zeros_like(self.moved)
        motion[push.who] = push.normal * distance
        if blocked := self.cast(motion, ignoring):
            motion[blocked.who] *= blocked.share
        self.moved += motion
        return push._replace(share=np.zeros(len(push.who)))

    def _pin(self, pairs: Array) -> None:
        """Let an overlap be, but move its surface to the character, which can then go no deeper."""
        plane, depth = self.depths(pairs)
        self.gaps[plane, pairs] += np.maximum(depth, 0)

    def _first(self, pair: Array, plane: Array, order_by: Array) -> Contacts:
        who = self.owner.take(pair)
        if len(pair) > 1:
            order = np.lexsort((self.pairs.margin.take(pair) != SOLID, order_by, who))
            who = who.take(order)
            leads = np.ones(len(who), bool)
            leads[1:] = who[1:] != who[:-1]
            order, who = order[leads], who[leads]
            pair, plane, order_by = pair.take(order), plane.take(order), order_by.take(order)
        return Contacts(who, pair, self.pairs.normals[plane, pair], order_by)

    def _rates(self, vectors: Array) -> Array:
        return np.asarray((self._turned * vectors.take(self.owner)).real)
