"""`run`: a world in a window, with its input and its sound."""

import math
import os
from time import perf_counter
from typing import TYPE_CHECKING

from mainframe_ecs.components.input.controls import current_of
from mainframe_ecs.components.input.current import OwnClipboard
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import ColorLike
from mainframe_ecs.components.schema.origins import ORIGINS
from mainframe_ecs.components.schema.packaged import is_packaged
from mainframe_ecs.components.sound.audio import playlist_of
from mainframe_ecs.display.devices import Devices, SystemClipboard
from mainframe_ecs.display.pacer import Pacer
from mainframe_ecs.display.renderer import ViewportRenderer
from mainframe_ecs.display.surface import Surface
from mainframe_ecs.systems.sound.mixer import Mixer
from mainframe_ecs.systems.sound.speaker import Speaker
from mainframe_ecs.world import World

if TYPE_CHECKING:
    from mainframe_ecs.reloading.reloader import Reloader

_MOST_LOSSES = 3


def run(world: World, *, background: ColorLike = (0, 0, 0), ticks: int | None = None, reload: bool = True) -> World:
    """Play a world in a window until it quits, the window is closed or `ticks` have run.

    The window follows `world.viewport`. The result is the world that was playing at the end.
    With `reload`, files that are saved meanwhile show in the game, unless it is packaged or under pytest.
    """
    limit = math.inf if ticks is None else checks.integer(ticks, "ticks", 0)
    pacer = Pacer(checks.instance(world, "world", World), limit)
    reloads = checks.flag(reload, "reload") and not is_packaged() and "PYTEST_CURRENT_TEST" not in os.environ
    _Loop(pacer, (*checks.color(background, "background")[:3], 1), reloads).run()
    return pacer.world


class _Loop:
    def __init__(self, pacer: Pacer, background: tuple[float, ...], reloads: bool) -> None:
        viewport = pacer.world.viewport
        self._pacer = pacer
        self._surface = Surface(viewport.title, viewport.window_size)
        self._renderer = ViewportRenderer()
        self._background = background
        self._devices = Devices(self._surface, lambda: pacer.world.input)
        self._mixer = Mixer()
        self._speaker: Speaker | None = None
        self._losses = 0  # of the device, since the last frame that was drawn
        self._drawn_at: float | None = None
        self._reloads = reloads
        self._reloader: Reloader | None = None

    def run(self) -> None:
        current_of(self._pacer.world.input).clipboard = SystemClipboard()
        try:
            self._surface.run(self._frame)
        finally:
            self._pacer.world.input.release_all_keys()
            current_of(self._pacer.world.input).clipboard = OwnClipboard()
            if self._speaker:
                self._speaker.close()
            if self._reloader:
                self._reloader.close()

    def _frame(self) -> bool:
        pacer = self._pacer
        if self._reloads:
            self._follow_files()
        now = perf_counter()
        before = self._pacer.world
        self._surface.follow(before.viewport)
        self._devices.poll()
        first_tick = before.tick
        ratio = before.viewport.pixel_ratio
        pacer.advance(now - (self._drawn_at or now))
        self._drawn_at = now
        self._sound(before, first_tick)
        self._draw(ratio)
        return not pacer.finished

    def _follow_files(self) -> None:
        """Nothing watches until the game has read a file."""
        if self._reloader is None and (ORIGINS.of_resource or ORIGINS.of_level):
            from mainframe_ecs.reloading.reloader import Reloader

            self._reloader = Reloader()
        if self._reloader is not None and self._reloader.poll(self._pacer.world):
            self._renderer = ViewportRenderer()  # which uploads everything afresh

    def _draw(self, pixel_ratio: float) -> None:
        """A device that is lost is replaced. All that was on it is uploaded again from the world."""
        try:
            if (texture := self._surface.texture()) is not None:
                self._renderer.pixel_ratio = pixel_ratio
                self._renderer.draw(self._pacer.world, texture, self._background, self._pacer.positions())
                self._losses = 0
        except Exception:
            if not self._surface.device.is_lost() or self._losses == _MOST_LOSSES:
                raise
            self._losses += 1
            self._surface.skip_frame()
            self._surface.renew_device()
            self._renderer = ViewportRenderer()

    def _sound(self, world: World, since_tick: int) -> None:
        """The device opens at the first sound, so that a silent game never holds it."""
        if self._speaker is None and playlist_of(world.audio).history:
            self._speaker = Speaker(self._mixer)
        if self._speaker and self._speaker.backend:
            self._mixer.follow(world.audio, since_tick)
