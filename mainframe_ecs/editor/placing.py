"""Putting new things in the scene at a point of the world. Each function selects what it adds, and returns it."""

from pathlib import Path

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.sound.player import SoundPlayer
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.textures.texture import Texture, require_drawable
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.components.ui.control import Control
from mainframe_ecs.editor import branches, nodes, prefabs
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.transforms import put_back, to_world
from mainframe_ecs.state.scene import Scene


def place_file(editor: Editor, path: Path, at: complex) -> int:
    """Place what a file holds: a picture, frames, a tile set, a sound, a prefab or another editor's map."""
    if path.suffix.lower() == prefabs.SUFFIX:
        return place_prefab(editor, path, at)
    match loaded := editor.resources.load(path):
        case Texture():
            return place_texture(editor, loaded, at)
        case SpriteFrames():
            return place_frames(editor, loaded, at, path.stem)
        case TileSet():
            return place_scene(editor, Scene(path.stem, [TileMapLayer(loaded)]), None)
        case Sound():
            return place_scene(editor, Scene(path.stem, [SoundPlayer(loaded)]), at)
        case Scene():
            return place_scene(editor, loaded, at)
    raise ValueError(f"{path.name} cannot be placed in a scene; choose it for a field in the inspector")


def place_texture(editor: Editor, texture: Texture, at: complex) -> int:
    name = texture.path.stem if texture.path else "Sprite"
    return place_scene(editor, Scene(name, [Sprite(require_drawable(texture))]), at)


def place_frames(editor: Editor, frames: SpriteFrames, at: complex, name: str = "Animated sprite") -> int:
    """Place a sprite that plays the first animation."""
    first = frames.animations[0].name if frames.animations else ""
    return place_scene(editor, Scene(name, [AnimatedSprite(frames, autoplay=first)]), at)


def place_prefab(editor: Editor, path: Path, at: complex) -> int:
    scene = prefabs.scene_for(editor.document, path)
    if scene.name in ("", "Root"):
        scene.name = path.stem
    return place_scene(editor, scene, at)


def place_scene(editor: Editor, scene: Scene, at: complex | None, *, parent: int | None = None) -> int:
    """With no point, a scene keeps its own position. A control on a canvas layer does so anyway."""
    document = editor.document
    world = document.world
    if document.resource is not None:
        raise ValueError(f"{document.name} is no scene, so nothing can be placed in it; open a scene")
    entity = world.instantiate(scene, parent=document.trash)
    parent = parent or nodes.group_for(document, editor.entity, is_control=world.has(entity, Control))
    with document.history.edit(f"Add {scene.name or 'Entity'}") as mementos:
        nodes.bring_in(document, [entity], parent, 0, mementos)
        is_laid_out = world.has(entity, Control) and _is_on_screen(document, parent)
        if at is not None and world.has(entity, Position) and not is_laid_out:
            put_back(document, entity, to_world(document, entity)._replace(origin=editor.tools.snapped(at)))
    editor.select([entity])
    return entity


def paste(editor: Editor, at: complex | None = None) -> None:
    """Paste the clipboard's entities where they were, or at a point."""
    document = editor.document
    if (clipping := editor.tools.clipboard) is None:
        return
    parent = nodes.group_for(document, editor.entity, is_control=clipping.has_controls)
    if clipping.is_from(document) and editor.entity in clipping.roots:  # a group's copy goes beside it, and not in it
        parent = document.world.parent(editor.entity)
    editor.select(branches.paste(document, clipping, parent, None if at is None else editor.tools.snapped(at)))


def _is_on_screen(document: Document, entity: int) -> bool:
    return bool(document.world.has(entity, CanvasLayer) or document.world.has(entity, Control))
