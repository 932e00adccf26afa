"""Shots, pick-ups, props and effects."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art import landmarks, loot, missiles
from mainframe_ecs.demos.nightfall.art.brushes import Field, coordinates, grid, grounded, outlined
from mainframe_ecs.demos.nightfall.art.sheets import flipbooks, phases
from mainframe_ecs.demos.paint import Image, blank

ARROW = grid("""
    WW.......
    .WWWW....
    ..WWWWW..
    ..WWWWWWW
    ..WWWWW..
    .WWWW....
    WW.......
""")


def shots() -> mf.SpriteFrames:
    animations = {
        "dart": missiles.DART,  # turned to point along its flight
        "spark": missiles.SPARK,  # hundreds at once
        "firefly": missiles.firefly(),  # circles the hero
        "sickle": [np.rot90(missiles.sickle(), -turns) for turns in range(4)],  # spins, flies out and comes back
        "fire": [missiles.fire(phase) for phase in phases(6)],  # a round pool of burning oil, on the ground
        "venom": [outlined(frame) for frame in missiles.VENOM],  # the monsters' shot, which shows over everything
    }
    return flipbooks(animations, dart=15, spark=12, firefly=14, sickle=16, fire=10)


def pickups() -> mf.SpriteFrames:
    def glinting(frames: list[Image], rim: str, rest: int) -> list[Image]:
        plain, glint = (outlined(frame, rim) for frame in frames)
        return [plain] * rest + [glint]

    # The rare ones have a rim of the dew's colour, which says that they can be picked up.
    animations = {
        "dew": glinting(loot.DEW, "n", 7),  # experience
        "big_dew": glinting(loot.BIG_DEW, "n", 4),
        "heart": [outlined(frame, "C") for frame in glinting(loot.HEART, "#", 3)],
        "magnet": [outlined(frame, "C") for frame in glinting(loot.MAGNET, "#", 1)],  # draws in all the dew
        "chest": [outlined(frame, "C") for frame in glinting(loot.CHEST, "#", 2)],  # a free upgrade
    }
    return flipbooks(animations, heart=5, magnet=4, chest=5)


def props() -> mf.SpriteFrames:
    """What the levels' prefabs are made of. Each stands on the bottom edge of its frame."""
    animations = {
        "brazier": [landmarks.brazier(None)],
        "brazier_lit": [landmarks.brazier(phase) for phase in phases(6)],
        "gate": [landmarks.gate(None)],  # an arch that leads from the moor to the abbey
        "gate_open": [landmarks.gate(phase) for phase in phases(6)],
        "beacon": [landmarks.beacon(None)],  # a tower with a great lamp
        "beacon_lit": [landmarks.beacon(phase) for phase in phases(6)],
        "standing_stone": [grounded(landmarks.STANDING_STONE, 6)],
        "grave": [grounded(landmarks.GRAVE, 6)],
        "candles": [grounded(frame, 6) for frame in landmarks.CANDLES],
        "tent": [landmarks.tent()],
    }
    return flipbooks(animations, brazier_lit=10, beacon_lit=10, candles=6)


def effects() -> mf.SpriteFrames:
    """They are white, and the game tints and scales them."""
    radius, _ = _polar(128)
    glow = 0.3 * np.clip(1 - radius**2, 0, 1) ** 2.5
    ring = np.where(radius > 0.98, 0.9, 0.4 * radius**12) * (radius < 1)
    animations = {
        "glow": [_white(glow)],  # a pool of light that fades to its edge
        "ring": [_white(ring)],  # a shock wave: a bright rim, and nearly clear inside
        "circle": [_runes()],  # a thin ring of runes, on the ground around a brazier
        "arrow": [outlined(ARROW)],  # points right, at a goal that is out of view
    }
    return flipbooks(animations)


def _runes() -> Image:
    radius, angle = _polar(80)
    outward = (radius - 0.89) * 40
    along = (angle * 12 / (2 * np.pi) % 1 - 0.5) * 18
    diamonds = np.abs(np.abs(outward) + np.abs(along) - 2.3) < 0.7
    dashes = (np.abs(outward) < 0.5) & (np.abs(along) > 5.5)
    return _white(0.6 * ((radius < 1) & (radius > 0.975) | diamonds | dashes) + 0.12 * radius**4 * (radius < 1))


def _polar(size: int) -> tuple[Field, Field]:
    """Return each pixel's distance from the centre, which is 1 at the sides, and its angle."""
    x, y = (axis * 2 / size - 1 for axis in coordinates(blank(size, size)))
    return np.hypot(x, y), np.arctan2(y, x)


def _white(opacity: Field) -> Image:
    image = np.full((*opacity.shape, 4), 255, np.uint8)
    image[..., 3] = np.round(opacity * 255)
    return image
