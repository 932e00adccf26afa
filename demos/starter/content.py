"""The starter game's level, prefabs and pictures. They are saved as files, for the editor and a paint program."""

from pathlib import Path

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import art, platformer_art
from mainframe_ecs.demos.starter.game import Coin, Hero

WALLS = 1  # collision layers, as bits
PLAYER = 2

# '=' is a wall, '#' the ground, 'o' a coin and '@' the hero.
_LEVEL = """\
====================
=..................=
=..................=
=...............o..=
=..............###.=
=..........o.......=
=.........###......=
=......o...........=
=.....###..........=
=.@.o......=.....o.=
=##################="""


def save_content(folder: Path) -> None:
    pictures = folder / "art"
    pictures.mkdir()
    hero = _linked(_hero(_first_frame(art.hero_frames(), pictures / "hero.png")), folder / "hero.mscene")
    coin = _linked(_coin(_first_frame(platformer_art.coin_frames(), pictures / "coin.png")), folder / "coin.mscene")

    tiles, cells = platformer_art.tile_set()
    atlas = tiles.sources[0]
    assert isinstance(atlas, mf.AtlasSource)
    mf.save(atlas.texture, pictures / "tiles.png")
    mf.save(tiles, folder / "tiles.mres")

    letters = np.array([list(row) for row in _LEVEL.splitlines()])
    layer = mf.TileMapLayer(tiles)

    def where(letter: str) -> np.ndarray:
        return np.argwhere(letters == letter)[:, ::-1]

    layer.set_cells(where("="), cells["="])
    layer.set_cells(where("#"), cells["top"])
    world = mf.World()
    level = world.spawn(name="Level")
    world.spawn(layer, parent=level, name="Ground")
    for number, place in enumerate(layer.map_to_local(where("o")), 1):
        world.instantiate(coin, mf.Position(place), parent=level, name=f"Coin {number}")
    player = world.instantiate(hero, mf.Position(layer.map_to_local(where("@")[0])), parent=level)
    rows, columns = letters.shape
    world.spawn(mf.Camera(follow=player, limits=(0, 0, 16 * columns, 16 * rows)), parent=level, name="Camera")
    mf.save(world.pack(level, keep_links=True), folder / "level.mscene")


def _first_frame(frames: mf.SpriteFrames, path: Path) -> mf.Texture:
    frame = frames.animations[0].frames[0]
    width, height = map(int, frame.size)
    texture = mf.Texture(frame.texture.pixels[:height, :width])
    mf.save(texture, path)
    return texture


def _linked(prefab: mf.Scene, path: Path) -> mf.Scene:
    """Save a prefab and load it again, since only a loaded one's instances link to its file."""
    mf.save(prefab, path)
    loaded: mf.Scene = mf.load(path)
    return loaded


def _hero(picture: mf.Texture) -> mf.Scene:
    collider = mf.Collider(mf.Box((12, 12)), layer=PLAYER, mask=WALLS)
    return mf.Scene("Hero", [Hero(), mf.Sprite(picture, offset=(0, -2)), mf.CharacterBody(), collider])


def _coin(picture: mf.Texture) -> mf.Scene:
    bob = mf.Animation(loop=mf.Loop.PING_PONG)
    bob.add_track(".", mf.Sprite, "offset.y", times=[0, 0.6], values=[0, -3], ease=mf.Ease.IN_OUT_SINE)
    player = mf.AnimationPlayer(mf.AnimationLibrary({"bob": bob}), autoplay="bob")
    return mf.Scene("Coin", [Coin(), mf.Sprite(picture), mf.Area(), mf.Collider(mf.Circle(4), mask=PLAYER), player])
