"""The engine's object components as properties. One that is only its settings needs no code here."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas import outlines
from mainframe_ecs.components.canvas.drawing import Drawing, figure_of_drawing
from mainframe_ecs.components.canvas.figures import Form, Part, Patch
from mainframe_ecs.components.canvas.font import default_font
from mainframe_ecs.components.canvas.text import Text, words_of
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.esper_bridge import filed_under
from mainframe_ecs.components.textures.texture import Texture, checked_region, require_drawable
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.layer_cells import Anchor
from mainframe_ecs.components.tiles.pool import coords_of, key_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.chunks import chunk_lines, read_chunk_lines
from mainframe_ecs.formats.native.definitions import engine_component
from mainframe_ecs.formats.native.layout import Lines, OneLine
from mainframe_ecs.formats.native.node_types import LINKED_FORMAT
from mainframe_ecs.formats.native.props import Props, as_json, changed, defaults_of, member, present
from mainframe_ecs.formats.native.records import keyed_fields
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.native.values_out import ValueWriter

_STREAMING = {"load_budget": 8, "load_margin": 1}
_LAYER = defaults_of(TileMapLayer, "tile_set", "fill", "anchor", "provider", *_STREAMING)
_TEXT = defaults_of(Text, "font") | {"color": (1, 1, 1, 1), "outline_color": (0, 0, 0, 1)}


class _Absent:
    """Stands in for a function that `load` was not given, so that its name is saved again."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, argument: object) -> None:
        if isinstance(argument, Drawing):
            raise LookupError(f"the drawing's function was not given to load; pass using=[{self.__name__}]")


def _function(name: Node, file: ValueReader) -> Any:
    if (found := file.library.definitions.function(name.string())) is None:
        file.note_unknown(f"the function {name.value}")
    return found or _Absent(name.value)


def write_object(component: Any, out: ValueWriter, keys: Collection[str] | None = None) -> dict[str, Any]:
    """With `keys`, only those settings are written, and those even at their defaults."""
    kind = filed_under(type(component))
    if keys is None and kind in _FILLED:
        props = _FILLED[kind][0](component, out)
    else:
        props = {}
        for key, spec in keyed_fields(kind).items():
            value = getattr(component, spec.name)
            if key in keys if keys is not None else value != spec.default:
                props[key] = out.value(value) if schema_of(type(value)).is_engines and not spec.enum else as_json(value)
    if keys is None and type(component) is not kind:
        attributes = schema_of(type(component)).added_by_subclass(component)
        props["Class"] = out.class_name(type(component))
        props |= present(Attributes={name: out.value(each) for name, each in attributes.items()})
    return props


def read_object(kind: type, props: Props, file: ValueReader) -> Any:
    with props.node.blamed():
        component = _FILLED[kind][1](props, file) if kind in _FILLED else kind(**read_settings(kind, props, file))
        subclass = file.kind(props.node["Class"].string(), props.node["Attributes"]) if props.node["Class"] else None
        if subclass is not None:
            if not issubclass(subclass, kind):
                raise props["Class"].error(f"{subclass.__name__} is no {kind.__name__}; give that subclass in using=")
            props["Class"]
            component.__class__ = subclass
            file.later(partial(_fill_attributes, component, props["Attributes"], file))
    return component


def _fill_attributes(component: Any, attributes: Node, file: ValueReader) -> None:
    schema = schema_of(type(component))
    for name, each in attributes.entries().items():
        if name.startswith("_") or name in schema.fields:
            raise each.error("that name is the engine's own; remove it")
        schema.fill(component, {name: file.value(each)})


def read_settings(kind: type, props: Props, file: ValueReader) -> dict[str, Any]:
    """Return the settings that the file gives, for the engine to check."""
    keyed = keyed_fields(kind)
    settings = {}
    for key, value in props.take(keyed):
        spec = keyed[key]
        if isinstance(value, dict):
            value = file.resource(props.node[key], object)
        elif spec.enum:
            value = member(props.node[key], spec.enum)
        if value is not None or spec.default is None:
            settings[spec.name] = value
    return settings


def _write_layer(layer: TileMapLayer, out: ValueWriter) -> dict[str, Any]:
    props = {"TileSet": out.value(layer.tile_set)} | changed(layer, _LAYER | {"anchor": None})
    if loader := cells_of(layer).loader:
        props["Provider"] = out.function_name(loader.provider)
        props |= changed({"load_budget": loader.budget, "load_margin": loader.margin}, _STREAMING)
        props |= present(LoadedChunks=_chunk_list(loader.loaded), EditedChunks=_chunk_list(loader.edited))
    return props | present(TileMapData=Lines(chunk_lines(layer)))


def _read_layer(props: Props, file: ValueReader) -> TileMapLayer:
    settings = props.settings(_LAYER | _STREAMING)
    provider = _function(props["Provider"], file) if props["Provider"] else None
    if props["Anchor"]:
        settings["anchor"] = member(props["Anchor"], Anchor)
    if "bounds" in settings and provider is None:
        *_, width, height = checks.rect(settings["bounds"], "Bounds", checks.integer)
        edge = props["RenderingQuadrantSize"].integer(16, 1, 64)
        file.reading.spend("cells", -(-width // edge) * -(-height // edge) * edge**2, props["Bounds"])
    tiles = file.resource(props["TileSet"], TileSet) if props["TileSet"] else TileSet()
    layer = TileMapLayer(tiles, provider=provider, **settings)
    cells = cells_of(layer)
    loader = cells.loader
    cells.loader = None  # so that the saved cells do not call on the provider
    read_chunk_lines(props["TileMapData"], layer, file.reading)
    if loader:
        loader.loaded = _chunk_keys(props["LoadedChunks"])
        loader.edited = _chunk_keys(props["EditedChunks"])
    cells.loader = loader
    return layer


def _chunk_list(keys: set[int]) -> list[list[int]]:
    return [list(coords_of(key)) for key in sorted(keys)]


def _chunk_keys(listed: Node) -> set[int]:
    return {key_of(*checks.int_pair(each.value, "a chunk")) for each in listed.items()}


def _write_drawing(drawing: Drawing, out: ValueWriter) -> dict[str, Any]:
    figure = figure_of_drawing(drawing)
    shapes = [each for each in figure.parts() if not (isinstance(each, Patch) and each.form is Form.POINT)]
    return present(
        Draw=figure.draw and out.function_name(figure.draw),
        PickRect=as_json(figure.pick_rect),
        Antialiased=figure.antialiased,
        Parts=[_write_part(each, out) for each in shapes],
    )


def _read_drawing(props: Props, file: ValueReader) -> Drawing:
    draw = _function(props["Draw"], file) if props["Draw"] else None
    drawing = Drawing(draw, pick_rect=props["PickRect"].value, antialiased=props["Antialiased"].flag())
    figure = figure_of_drawing(drawing)
    for node in props["Parts"].items():
        part = _read_part(node, file)
        is_outlined = isinstance(part, Patch) and part.form is Form.OUTLINED
        figure.add(outlines.cut_to(_read_outline(node["Outline"]), part) if is_outlined else [part])  # type: ignore[arg-type]
    figure.is_stale = False
    return drawing


def _write_part(part: Part, out: ValueWriter) -> OneLine:
    if not isinstance(part, Patch):
        font = part.font not in (None, default_font()) and out.value(part.font)
        return OneLine(At=as_json(part.at), **changed(part, _TEXT), **present(Font=font))
    props = {name.capitalize(): as_json(getattr(part, name)) for name in ("form", "corner", "across", "down", "color")}
    picture = {"Texture": out.value(part.texture), "Region": as_json(part.region)} if part.texture else {}
    return OneLine(props | picture | present(Hole=part.hole, Outline=as_json(part.outline)))


def _read_outline(node: Node) -> tuple[complex, ...]:
    if len(points := node.items()) < 3:
        raise node.refusal("a list of three or more points")
    return tuple(each.point() for each in points)


def _read_part(node: Node, file: ValueReader) -> Part:
    with node.blamed():
        if node["At"]:
            text = Text(**read_settings(Text, Props(node), file))
            return words_of(text, node["At"].point())
        corner, across, down = (node[name].point() for name in ("Corner", "Across", "Down"))
        color = checks.color(node["Color"].value, "Color")
        hole = float(np.clip(node["Hole"].number(0), 0, 1))
        patch = Patch(corner, across, down, color, Form(member(node["Form"], Form)), hole=hole)
        if not node["Texture"]:
            return patch
        texture = require_drawable(file.resource(node["Texture"], Texture))
        return patch._replace(
            texture=texture, region=checked_region(texture, node["Region"].value, "Region", may_wrap=True)
        )


# Those that are filled with more than their settings.
_FILLED: dict[type, tuple[Callable[[Any, ValueWriter], dict[str, Any]], Callable[[Props, ValueReader], Any]]] = {
    TileMapLayer: (_write_layer, _read_layer),
    Drawing: (_write_drawing, _read_drawing),
}


def write_loose_object(component: Any, out: ValueWriter) -> dict[str, Any]:
    """Write one that a game's data holds, but that is on no entity of the scene."""
    out.require_format(LINKED_FORMAT)
    return {
        "type": "Part",
        "props": {"Name": filed_under(type(component)).__name__, "Part": write_object(component, out)},
    }


def read_loose_object(props: Props, file: ValueReader) -> Any:
    kind = engine_component(props["Name"].string())
    if kind is None or not issubclass(kind, ObjectComponent):
        raise props["Name"].refusal("the name of one of the engine's object components")
    own = Props(props["Part"])
    component = read_object(kind, own, file)
    file.note_unused(kind, own.rest())
    return component
