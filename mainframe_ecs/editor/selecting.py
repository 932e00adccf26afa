"""What a click or a box in the view selects."""

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.locks import is_locked
from mainframe_ecs.editor.outline_index import OutlineIndex
from mainframe_ecs.editor.prefabs import instance_at
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.world.world import store_of

GRAB = 7  # pixels of the view within which a click picks a point
_LINE_GRAB = 3


def entities_at(editor: Editor, outlines: OutlineIndex, point: complex) -> list[int]:
    """Return what can be picked at a point of the world: first things, then outlines, then the layers behind them."""
    world = editor.document.world
    zoom = world.viewport.canvas_scale
    at = point * zoom + complex(*world.viewport.canvas_offset)
    drawn = world.items_at((at.real, at.imag)).tolist()
    near = world.items_at((at.real, at.imag), grab_distance=GRAB).tolist()
    near = [each for each in near if each not in drawn and each != editor.document.root]
    on_line, around = outlines.at_point(point, _LINE_GRAB / zoom) if editor.tools.shows_outlines else ([], [])
    layers = [each for each in drawn if world.has(each, TileMapLayer)]
    found = [*(each for each in drawn if each not in layers), *on_line, *near, *around, *layers]
    return [each for each in dict.fromkeys(found) if can_pick(editor, each)]


def entities_in(editor: Editor, corner: complex, opposite: complex) -> list[int]:
    """Return the owners of what lies wholly in a box of the world."""
    world = editor.document.world
    zoom = world.viewport.canvas_scale
    low = complex(min(corner.real, opposite.real), min(corner.imag, opposite.imag)) * zoom
    low += complex(*world.viewport.canvas_offset)
    size = (opposite - corner) * zoom
    found = world.items_in_rect((low.real, low.imag, abs(size.real), abs(size.imag)), origins=True).tolist()
    found = [each for each in found if each != editor.document.root and can_pick(editor, each)]
    return list(dict.fromkeys(owner_of(editor.document, each) for each in found))


def can_pick(editor: Editor, entity: int) -> bool:
    document = editor.document
    world = document.world
    store = store_of(world)
    if not document.is_in_scene(entity) or editor.is_hidden(entity):
        return False
    store.service(Items).update()
    is_visible, _, color = store.service(Items).of(entity & INDEX)
    is_clear = world.has(entity, CanvasItem) and not color[3] and not world.has(entity, Collider)
    return is_visible and not is_clear and not is_locked(document, entity)


def owner_of(document: Document, entity: int) -> int:
    """Return what an entity is a part of: the outermost instance around it, or else the nearest body, or itself."""
    world = document.world
    if world.has(entity, TileMapLayer):
        return entity
    line = document.lineage(entity)[:-1]
    instances = [each for each in line if instance_at(document, each)]
    return instances[-1] if instances else next((each for each in line if world.has(each, Collider)), entity)


def is_draggable(document: Document, entity: int) -> bool:
    """A layer fills the view, so a drag over one selects a box. The Move tool moves it."""
    return entity != document.root and not document.world.has(entity, TileMapLayer)


def holds_selection(editor: Editor, under: list[int]) -> bool:
    """Return whether any of the entities under the pointer is selected, or is part of something that is."""
    document = editor.document
    selected = set(editor.selection)
    lines = (document.lineage(each) for each in under if is_draggable(document, each))
    return any(each in selected and is_draggable(document, each) for line in lines for each in line)
