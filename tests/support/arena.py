"""A small game with characters, rigid bodies, flipbooks, randomness, sets of text and the pointer."""

import random
from dataclasses import dataclass, field

from kit import STONE, flipbook

import mainframe_ecs as mf
from mainframe_ecs.testing import ascii_level


class Loot(mf.Component):
    label: str
    worth: float


@dataclass
class Diary:
    words: set = field(default_factory=set)


def build(seed=3):
    world = mf.World(seed=seed)
    hero = [mf.CharacterBody(), mf.Collider(mf.Box((10, 14))), mf.AnimatedSprite(flipbook(), autoplay="a")]
    crate = [mf.RigidBody(), mf.Collider(mf.Box((12, 12)))]
    level = ascii_level(world, "#  c c   #\n# @ c  / #\n##########", {"@": hero, "c": crate})
    world.set_name(level["@"], "Hero")
    world.spawn(mf.Camera(follow=level["@"], smoothing=5))
    world.resources[Diary] = Diary()
    for action, key in {"left": "a", "right": "GamepadLeftStickRight", "jump": "Space", "build": "MouseLeft"}.items():
        world.input.bind(action, key)

    @world.system()
    def play(world, dt):
        body = world.get(level["@"], mf.CharacterBody)
        keys = world.input
        body.velocity = 90 * keys.axis("left", "right"), -200 if keys.just_pressed("jump") else body.velocity[1] + 16
        if keys.just_released("build"):
            level.layer.set_cell(level.layer.local_to_map(keys.pointer), STONE)
            world.resources[Diary].words.add(word := f"wall {world.rng.integers(99)}")
            world.spawn(Loot(word, world.rng.random()), mf.Position(keys.pointer_motion))

    return world


def fidget(world, rng: random.Random):
    """What a player might do between two frames."""
    if rng.random() < 0.3:
        world.input.press_key(rng.choice(["a", "Space", "MouseLeft"]), rng.random() < 0.5)
    if rng.random() < 0.2:
        world.input.move_stick("GamepadLeftStick", (rng.random(), 0))
        world.input.move_pointer((rng.uniform(0, 900), rng.uniform(0, 300)))
    if rng.random() < 0.02:
        world.viewport.window_size = rng.randint(600, 900), 500
