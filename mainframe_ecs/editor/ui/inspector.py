"""The fields of what is selected."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.record import public_fields
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.layer_layout import layout_rows
from mainframe_ecs.editor.ui.widgets import field, hint, section, words
from mainframe_ecs.formats.loading import EDITABLE
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.world.world import store_of

_TRANSFORM = Position, Rotation, Scale


def editable_fields(owner: object) -> dict[str, Field]:
    """Return the fields of an object that can be edited."""
    schema = schema_of(type(owner))
    editable = () if schema.is_frozen else schema.fields.items()
    return {name: spec for name, spec in editable if name[0] != "_" and not spec.is_derived and hasattr(owner, name)}


def setting_row(owner: object, name: str) -> Any:
    value = getattr(owner, name)
    is_vector = isinstance(value, tuple) and 0 < len(value) <= 4 and all(type(each) in (int, float) for each in value)
    return (
        _row(editable_fields(owner)[name], value) if is_vector or isinstance(value, bool | int | float | str) else None
    )


def _row(spec: Field, value: Any) -> Any:
    """Draw a field as its declaration says, and return its new value, kept within its range, or None."""
    new = field(words(spec.name), value, is_color=spec.is_color)
    if about := ". ".join(filter(None, (spec.description.removesuffix("."), spec.unit and f"In {spec.unit}"))):
        widgets.tooltip(about)
    if type(new) in (int, float):
        return type(new)(min(max(new, spec.low), spec.high))
    return tuple(type(each)(min(max(each, spec.low), spec.high)) for each in new) if type(new) is tuple else new


class Inspector:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor

    def draw(self) -> None:
        editor = self._editor
        document = self._editor.document
        if isinstance(document.resource, Material):
            return self._object(document.resource)
        if (entity := editor.entity) is None:
            return hint("Select something, in the list or in the view." * (document.resource is None))
        if len(editor.selection) > 1:
            hint(f"{len(editor.selection)} are selected. This is the last.")
        widgets.label("Name")
        if (name := widgets.text_once("Name", document.world.name(entity) or "")) is not None:
            editor.do(nodes.rename, document, entity, name)
        store = store_of(document.world)
        kinds = list(store.tables[store.ids.table[store.ids.index(entity)]].columns)
        if Position in kinds:
            self._transform(entity)
        for component in list(store.objects.entities.get(entity, {}).values()):
            self._object(component)
        for kind in sorted((each for each in kinds if each not in _TRANSFORM), key=lambda each: each is CanvasItem):
            if section(kind.__name__):
                with widgets.scope(kind.__name__):
                    for spec in public_fields(kind).values():
                        self._field(entity, kind, spec)

    def _transform(self, entity: int) -> None:
        document = self._editor.document
        position, rotation, scale = (document.component(entity, kind) for kind in _TRANSFORM)
        self._set(entity, Position, "xy", field("Position", tuple(position.xy.tolist()), step=1))
        degrees = field("Rotation", 0.0 if rotation is None else math.degrees(rotation.angle), step=1)
        self._set(entity, Rotation, "angle", None if degrees is None else math.radians(degrees))
        self._set(
            entity, Scale, "xy", field("Scale", (1.0, 1.0) if scale is None else tuple(scale.xy.tolist()), step=0.01)
        )

    def _field(self, entity: int, kind: type[Component], spec: Field) -> None:
        view = self._editor.document.world.get(entity, kind)
        value = getattr(view, spec.name)
        title = words(spec.name)
        value = (
            tuple(value.tolist()) if isinstance(value, np.ndarray) and value.ndim == 1 and len(value) <= 4 else value
        )
        if isinstance(view, AnimatedSprite) and spec.name in ("animation", "autoplay"):
            names = [""] * (spec.name == "autoplay") + [each.name for each in view.frames.animations]
            self._set(entity, kind, spec.name, field(title, value, options=names) if names else None)
        elif spec.holds and spec.holds[0] in (Texture, SpriteFrames):
            self._resource(
                title, value, spec.holds[0], partial(nodes.set_field, self._editor.document, entity, kind, spec.name)
            )
        elif isinstance(value, bool | int | float | str) or (isinstance(value, tuple) and spec.shape):
            self._set(entity, kind, spec.name, _row(spec, value))
        else:
            _shown(title, value)

    def _object(self, component: Any) -> None:
        editor = self._editor
        if isinstance(component, Foreign):
            return hint("It has parts that only the game knows. They are saved as they are.")
        if not section(type(component).__name__):
            return
        with widgets.scope(type(component).__name__):
            for name in () if isinstance(component, MapObject) else editable_fields(component):
                if isinstance(value := getattr(component, name), TileSet):
                    self._resource(
                        "Tile set", value, TileSet, partial(nodes.set_setting, editor.document, component, name)
                    )
                elif (new := setting_row(component, name)) is not None:
                    editor.do(nodes.set_setting, editor.document, component, name, new, merge=(id(component), name))
            if isinstance(component, TileMapLayer):
                layout_rows(editor, component)
            if isinstance(component, MapObject):
                for name, value in {"Class": component.class_name, **component.properties}.items():
                    _shown(name, value)

    def _resource(self, title: str, value: Any, kind: type, assign: Any) -> None:
        def chosen(path: Path) -> None:
            assign(checks.instance(self._editor.resources.load(path), f"what {path.name} holds", kind))

        widgets.label(title)
        can_be_new = kind is TileSet
        if imgui.button(
            f"{value.path.name if value and value.path else 'In the scene' if value else 'None'}##{title}",
            (-34 if can_be_new else -1, 0),
        ):
            self._context.dialogs.pick_file(f"Choose a {kind.__name__}", EDITABLE, chosen)
        widgets.note(title)
        widgets.tooltip("Use one from a file")
        if can_be_new:
            imgui.same_line(0, 3)
            if widgets.tool(
                "circle-plus", "New tile set", "give this layer an empty tile set of its own", inline=False
            ):
                self._editor.do(assign, TileSet())

    def _set(self, entity: int, kind: type[Component], name: str, value: Any) -> None:
        if value is not None:
            self._editor.do(
                nodes.set_field, self._editor.document, entity, kind, name, value, merge=(entity, kind, name)
            )


def _shown(title: str, value: object) -> None:
    widgets.label(title)
    hint(value if isinstance(value, str) else checks.show(value)[:80])
