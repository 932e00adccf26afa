"""Shots, pick-ups, props and effects."""

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art.palette import BLOOD, DEW, EMBER, FLAME, MOON, STONE, VENOM
from mainframe_ecs.demos.nightfall.art.sheets import disc, flipbooks


def shots() -> mf.SpriteFrames:
    return flipbooks(
        {
            "dart": disc(12, 5, FLAME),  # turned to point along its flight
            "spark": disc(5, 5, FLAME),  # hundreds at once
            "firefly": disc(12, 12, FLAME),  # circles the hero
            "sickle": disc(20, 20, MOON),  # spins, flies out and comes back
            "fire": disc(56, 56, EMBER, 110),  # a round pool of burning oil, on the ground
            "venom": disc(9, 9, VENOM),  # the monsters' shot, which must show over everything
        }
    )


def pickups() -> mf.SpriteFrames:
    return flipbooks(
        {
            "dew": disc(5, 7, DEW),  # experience
            "big_dew": disc(9, 11, DEW),
            "heart": disc(11, 10, BLOOD),
            "magnet": disc(12, 12, MOON),  # draws in all the dew
            "chest": disc(16, 14, FLAME),  # a free upgrade
        }
    )


def props() -> mf.SpriteFrames:
    """What the levels' prefabs are made of. Each stands on the bottom edge of its frame."""
    return flipbooks(
        {
            "brazier": disc(16, 28, STONE),
            "brazier_lit": disc(16, 28, FLAME),
            "gate": disc(64, 56, STONE),  # an arch that leads from the moor to the abbey
            "gate_open": disc(64, 56, DEW),
            "beacon": disc(40, 72, STONE),  # a tower with a great lamp
            "beacon_lit": disc(40, 72, FLAME),
            "standing_stone": disc(12, 20, STONE),
            "grave": disc(12, 14, STONE),
            "candles": disc(12, 10, EMBER),
            "tent": disc(40, 30, EMBER),
        }
    )


def effects() -> mf.SpriteFrames:
    """They are white, and the game tints and scales them."""
    return flipbooks(
        {
            "glow": disc(128, 128, 0xFFFFFF, 40),  # a pool of light that fades to its edge
            "ring": disc(128, 128, 0xFFFFFF, 60),  # a shock wave: a bright rim, and nearly clear inside
            "circle": disc(80, 80, 0xFFFFFF, 30),  # a thin ring of runes, on the ground around a brazier
            "arrow": disc(11, 9, 0xFFFFFF),  # points right, at a goal that is out of view
        }
    )
