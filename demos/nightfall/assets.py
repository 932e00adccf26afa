"""The files in `content`, each read once."""

from functools import cache
from pathlib import Path
from typing import Any, cast

import mainframe_ecs as mf

CONTENT = Path(__file__).parent / "content"


@cache
def resources() -> dict[str, Any]:
    """Return every flipbook and tile set by its name.

    Given as `using`, they are shared by all levels, and a save game names them in place of holding a copy.
    """
    return {path.stem: mf.load(path) for path in sorted(CONTENT.glob("*.mres"))}


def frames(name: str) -> mf.SpriteFrames:
    return cast(mf.SpriteFrames, resources()[name])


def flipbook(sheet: str, animation: str, **settings: Any) -> mf.AnimatedSprite:
    return mf.AnimatedSprite(frames(sheet), autoplay=animation, **settings)


def picture(sheet: str, animation: str) -> mf.ui.TextureRect:
    """Return a control that shows an animation's first frame."""
    frame = frames(sheet).get_animation(animation).frames[0]
    return mf.ui.TextureRect(frame.texture, region=frame.region)


def load_level(path: Path) -> mf.Scene:
    return cast(mf.Scene, mf.load(path, using=list(resources().values())))


@cache
def level(name: str) -> mf.Scene:
    return load_level(CONTENT / f"{name}.mscene")
