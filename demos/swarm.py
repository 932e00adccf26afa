"""A hundred thousand animated, y-sorted sprites, which one system steers with a few array calls."""

from time import perf_counter

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.hud import Hud
from mainframe_ecs.demos.paint import INK, Image, around, blank, ellipse, fill, sheet

CONTROLS = """\
Left button  call them       Right button  scatter them
Wheel  zoom       - and =  fewer and more       P  pause       F3  debug overlay"""
BACKGROUND = (0.1, 0.16, 0.14)
TICKS = 240

COUNT = 100_000
STEP = 20_000
RADIUS = 1500  # pixels
REACH = 400  # of the pointer
_COLORS = {"red": 0xE8694A, "gold": 0xF2C14E, "mint": 0x7FD6A4, "blue": 0x6FB7F0, "lilac": 0xC79BF2}


class Wanderer(mf.Component):
    """It chases a place of its own, which circles the middle at `spin` radians a second."""

    requires = (mf.Position,)

    velocity: mf.Vec2
    goal: mf.Vec2
    spin: float


def build(count: int = COUNT) -> mf.World:
    world = mf.World(seed=4)
    world.resources[mf.SpriteFrames] = _frames()
    world.spawn(mf.CanvasItem(y_sort=True), name="Swarm")
    world.spawn(mf.Camera(zoom=0.5), name="Camera")
    add_wanderers(world, count)
    hud = world.resources[Hud] = Hud(world)
    hud.label(lambda: f"{world.count(Wanderer):,} sprites")
    world.spawn(mf.ui.Control(min_size=_Meter.SIZE), mf.Drawing(_Meter(world).draw), parent=hud.panel, name="Meter")
    hud.buttons(fewer="Fewer", more="More")
    hud.check_box("Pause", "pause", lambda: world.paused)
    keys = {"call": "MouseLeft", "scatter": "MouseRight", "in": "WheelUp", "out": "WheelDown"}
    for action, key in (keys | {"fewer": "-", "more": "=", "pause": "p"}).items():
        world.input.bind(action, key)
    world.system(mf.Stage.UPDATE)(steer)
    world.system(mf.Stage.LATE_UPDATE, when_paused=True)(control)
    world.every(0.25, world.get(world.find("Meter"), mf.Drawing).queue_redraw, when_paused=True)
    return world


def add_wanderers(world: mf.World, count: int) -> None:
    """In five spiral arms, each of one colour."""
    rng = world.rng
    arms = rng.integers(len(_COLORS), size=count)
    distances = RADIUS * np.sqrt(rng.uniform(0.001, 1, count))
    angles = (arms + rng.normal(0, 0.17, count)) * 2 * np.pi / len(_COLORS) + distances / 350
    places = distances[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    names = np.array(list(_COLORS), object)[arms]
    timing = {"frame": rng.integers(4, size=count), "frame_progress": rng.random(count)}
    sprite = mf.AnimatedSprite(world.resources[mf.SpriteFrames], autoplay=names, **timing)
    wanderer = Wanderer(goal=places, spin=rng.normal(0.08, 0.002, count))
    world.spawn_batch(count, mf.Position(places), sprite, wanderer, parent=world.find("Swarm"))


def steer(world: mf.World, dt: float) -> None:
    lure = world.input.axis("scatter", "call")
    for position, wanderer in world.query(mf.Position, Wanderer):
        # Pairs seen as complex numbers: a turn is one multiplication.
        at, velocity, goal = (
            pairs.view(np.complex128)[:, 0] for pairs in (position.xy, wanderer.velocity, wanderer.goal)
        )
        turn = wanderer.spin * dt
        goal *= (1 - turn * turn / 2) + 1j * turn
        velocity += ((goal - at) * 2 - velocity * 1.5) * dt
        if lure:
            way = complex(*world.input.pointer) - at
            near = (np.abs(way) < REACH).nonzero()[0]
            velocity[near] += way[near] * (lure * 1200 * dt / (np.abs(way[near]) + 40))
        at += velocity * dt


def control(world: mf.World, dt: float) -> None:
    pressed = world.resources[Hud].just_pressed
    if notches := pressed("in") - pressed("out"):
        camera = world.find("Camera")
        zoom = np.clip(world.get(camera, mf.Camera).zoom * 1.5**notches, 0.12, 6)
        world.tween(camera, mf.Camera, "zoom", zoom, 0.15, ease=mf.Ease.OUT_QUAD, when_paused=True)
    if pressed("more"):
        add_wanderers(world, STEP)
    if pressed("fewer"):
        world.despawn(world.children(world.find("Swarm"))[-STEP:])
    if pressed("pause"):
        world.paused = not world.paused


def autopilot(world: mf.World) -> None:
    """Scatter them from the right of the middle."""
    world.input.point_at((500, 0))
    world.after(2.5, lambda: world.input.press("scatter"))


class _Meter:
    """Times differ from run to run, so they are drawn by a callback and stay out of the world's state."""

    SIZE = (200, 88)

    def __init__(self, world: mf.World) -> None:
        self._world = world
        self._tick = 0
        self._at = perf_counter()

    def draw(self, panel: mf.Drawing) -> None:
        world = self._world
        now = perf_counter()
        seconds = world.stats.system_seconds
        ticks = world.tick - self._tick
        rows = {
            "ticks a second": f"{ticks / (now - self._at):.0f}",
            "steering": f"{seconds['steer'] * 1e3:.1f} ms",
            "animation": f"{seconds['animation'] * 1e3:.1f} ms",
            "whole step": f"{sum(seconds.values()) * 1e3:.1f} ms",
        }
        self._tick = world.tick
        self._at = now
        width, height = self.SIZE
        for row, (name, value) in enumerate(rows.items()):
            y = row * height / len(rows)
            panel.text(name, (0, y), (0.7, 0.75, 0.85), size=16)
            panel.text(value, (width, y), size=16, align=mf.Align.END)


def _frames() -> mf.SpriteFrames:
    texture = sheet([[_hopper(color, lift) for lift in (0, 1, 2, 1)] for color in _COLORS.values()])
    frames = mf.SpriteFrames()
    grid = mf.SpriteSheetGrid.from_counts(texture.size, 4, len(_COLORS))
    for row, name in enumerate(_COLORS):
        frames.add_animation(name, texture, grid.regions(texture.size, row=row), speed=8)
    return frames


def _hopper(color: int, lift: int) -> Image:
    image = blank(10, 10)
    body = ellipse(image, 5, 6.2 - lift, 3.9 - lift * 0.3, 2.6 + lift * 0.3)
    fill(image, around(body), INK)
    fill(image, body, color)
    fill(image, (5 - lift, [3, 6]), INK)
    return image
