"""Fixed ticks from frames of any length, with positions interpolated between the last two."""

import math

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.systems.canvas.shot import Moment
from mainframe_ecs.systems.transforms import current_transforms
from mainframe_ecs.world import World

MAX_CATCH_UP = 0.25  # real seconds in one frame; beyond this the game slows down


class Pacer:
    """`world` is the one that is playing now. `ticks` counts over all of them."""

    def __init__(self, world: World, ticks: float = math.inf) -> None:
        self.world, self._ticks_left = world, ticks
        self._owed = 0.0  # in ticks
        self._before: tuple[Array, Array, int] | None = None
        world._has_quit = False

    @property
    def finished(self) -> bool:
        return self._ticks_left <= 0 or self.world.has_quit

    def advance(self, seconds: float) -> None:
        world, store = self.world, self.world._store
        self._owed += min(seconds, MAX_CATCH_UP) * world.tick_rate * (1 if world.paused else world.time_scale)
        while self._owed >= 1 and not self.finished and world.next_world is None:
            if self._owed < 2:
                transforms = current_transforms(store)
                self._before = (store.ids.live[: store.ids.end].copy(), transforms.origins.copy(), transforms.version)
            self._owed -= 1
            self._ticks_left -= 1
            world.step()
        if (successor := world.next_world) is not None:
            world._hand_over()
            self.world, self._owed, self._before = successor, 0.0, None

    def moment(self) -> Moment:
        store, blend = self.world._store, min(self._owed, 1)
        now, own_blend = Moment.now(store), 1 if store.paused else blend  # or a camera would rock between two ticks
        if self._before is None or self._before[2] == now.version:
            return now._replace(blend=own_blend)
        (ids, before, _), origins = self._before, now.origins.copy()
        shared = min(len(ids), len(origins))  # a restore may have made it shorter
        known = origins[:shared]
        known -= (known - before[:shared]) * np.where(store.ids.live[:shared] == ids[:shared], 1 - blend, 0)
        return Moment(origins, stamp(), own_blend)
