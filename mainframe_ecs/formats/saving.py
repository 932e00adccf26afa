"""`save`: from a thing and a file's name to its writer."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from mainframe_ecs.components.animation.animation import Animation, AnimationLibrary
from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.garbage import collection_paused
from mainframe_ecs.components.schema.resource import Resource, note_file
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.textures.images import encode_png
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.layer import TileMapLayer, home_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.ui.theme import Theme
from mainframe_ecs.state.recording import Recording
from mainframe_ecs.state.scene import Scene
from mainframe_ecs.world.scripting import running_scripts
from mainframe_ecs.world.world import World, store_of

_Resources = TileSet | SpriteFrames | Material | Animation | AnimationLibrary | PathCurve | Theme
Savable = World | Scene | TileMapLayer | _Resources | Texture | Recording
_SUFFIXES: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((World, Scene, TileMapLayer), (".mscene", ".tmx")),
    **dict.fromkeys(get_args(_Resources), (".mres",)),
    Texture: (".png",),
    Recording: (".mreplay",),
}


def save(thing: Savable, path: str | os.PathLike[str], *, using: Iterable[Any] | Mapping[str, Any] = ()) -> None:
    """Write a world, a scene or a layer as .mscene or .tmx, a resource as .mres, a texture as .png, or a
    recording as .mreplay.

    A failure leaves the file as it was. Scenes that are saved later refer to a resource by its file.
    `using` gives names, for `load` to know them by, to resources and to things that cannot be saved, such as a lambda.
    """
    from mainframe_ecs.formats.files import check_folder, write_atomically
    from mainframe_ecs.formats.native.definitions import Definitions
    from mainframe_ecs.formats.native.writer import resource_bytes, scene_bytes
    from mainframe_ecs.formats.reading import Omissions

    suffixes = next((each for kind, each in _SUFFIXES.items() if isinstance(thing, kind)), None)
    if suffixes is None:
        raise TypeError(
            f"{checks.show(thing)} cannot be saved; give a world, a scene, a layer or a resource, and then the path"
        )
    path = Path(path)
    omissions = Omissions()
    if path.suffix.lower() not in suffixes:
        raise ValueError(
            f"the path is {path}; for a {type(thing).__name__}, give a name that ends in {' or '.join(suffixes)}"
        )
    check_folder(path)
    if isinstance(thing, World) and (scripts := running_scripts(store_of(thing))):
        for name in scripts.names():
            omissions.add(f"the script {name!r} (like alarms, scripts are not saved; keyframes are)")
    if isinstance(thing, Texture):
        files = {path: encode_png(thing.pixels)}
    elif isinstance(thing, Recording):
        from mainframe_ecs.formats.replays import replay_bytes

        files = {path: replay_bytes(thing)}
    elif not isinstance(thing, World | Scene | TileMapLayer):
        files = {path: resource_bytes(thing, path, Definitions(using))}
    elif path.suffix.lower() == ".tmx":
        from mainframe_ecs.formats.tiled.export import map_files

        files = map_files(_as_scene(thing), path, omissions)
    else:
        with collection_paused():
            files = {path: scene_bytes(_as_scene(thing), path, omissions, Definitions(using))}
    for target, data in files.items():
        write_atomically(target, data)
    if isinstance(thing, Resource):
        note_file(thing, path)
    omissions.report(f"{path} was saved without")


def _as_scene(thing: World | Scene | TileMapLayer) -> Scene:
    if not isinstance(thing, TileMapLayer):
        return thing.pack() if isinstance(thing, World) else thing
    home = home_of(thing)
    return Scene((home and home[0].tree.names.get(home[0].ids.index(home[1]))) or "Layer", [thing])
