"""Fixed ticks from frames of any length, with positions interpolated between the last two."""

import math

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.viewport import projection_of
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.systems.canvas.frame_view import Positions
from mainframe_ecs.systems.canvas.interpolation import Interpolation
from mainframe_ecs.systems.physics.space import TELEPORT, Space
from mainframe_ecs.world.world import World, begin_run, hand_over, store_of

MAX_CATCH_UP = 0.25  # real seconds in one frame; beyond this the game slows down


class Pacer:
    """`world` is the one that is playing now. `ticks` counts over all of them."""

    def __init__(self, world: World, ticks: float = math.inf) -> None:
        self.world = world
        self._ticks_left = ticks
        self._owed = 0.0  # in ticks
        self._has_ticked = False  # in this world
        begin_run(world)

    @property
    def finished(self) -> bool:
        return self._ticks_left <= 0 or self.world.has_quit

    def advance(self, seconds: float) -> None:
        world = self.world
        store = store_of(self.world)
        self._owed += min(seconds, MAX_CATCH_UP) * world.tick_rate * (1 if world.paused else world.time_scale)
        while self._owed >= 1 and not self.finished and world.next_world is None:
            if self._owed < 2:
                store.service(Interpolation).remember()
                self._has_ticked = True
            self._owed -= 1
            self._ticks_left -= 1
            world.step()
        if (successor := world.next_world) is not None:
            hand_over(world)
            self.world = successor
            self._owed = 0.0
            self._has_ticked = False

    def positions(self) -> Positions:
        """Return where entities are drawn in this frame."""
        store = store_of(self.world)
        blend = min(self._owed, 1)
        camera_blend = 1 if store.paused else blend  # or a camera would rock between two ticks
        now = Positions.now(store)
        interpolation = store.service(Interpolation)
        if not self._has_ticked or interpolation.version == now.version:
            return now._replace(blend=camera_blend)
        furthest = TELEPORT * store.service(Space).pixels_per_metre
        # A smoothed view is its camera's place plus a lag. If the place is not blended, the lag must not be either.
        if Camera in store.columns_by_kind:
            projection = projection_of(self.world.viewport)
            for camera in [*projection.cameras()[:1], *projection.targets()]:
                camera_blend = 1 if interpolation.has_jumped(camera, furthest) else camera_blend
        return Positions(interpolation.origins(blend, furthest), stamp(), camera_blend)
