"""The engine's object components as properties."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas import outlines
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.figures import Form, Part, Patch
from mainframe_ecs.components.canvas.font import Font, default_font
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell_map import Anchor
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import coords_of, key_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.chunks import chunk_lines, read_chunk_lines
from mainframe_ecs.formats.native.definitions import name_of
from mainframe_ecs.formats.native.layout import Lines, OneLine
from mainframe_ecs.formats.native.props import Props, changed, defaults_of, member, present, spelt
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.native.values_out import ValueWriter

_STREAMING = {"load_budget": 8, "load_margin": 1}
_LAYER = defaults_of(TileMapLayer, "tile_set", "fill", "anchor", "provider", *_STREAMING)
_TEXT = defaults_of(Text, "font") | {"color": (1, 1, 1, 1)}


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


def _write_layer(layer: TileMapLayer, out: ValueWriter) -> dict[str, Any]:
    props = {"TileSet": out.value(layer.tile_set)} | changed(layer, _LAYER | {"anchor": None})
    if supply := layer._supply:
        props["Provider"] = name_of(supply.provider)
        props |= changed({"load_budget": supply.budget, "load_margin": supply.margin}, _STREAMING)
        props |= present(LoadedChunks=_chunk_list(supply.loaded), EditedChunks=_chunk_list(supply.edited))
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
    supply, layer._supply = layer._supply, None  # so that the saved cells do not call on the provider
    read_chunk_lines(props["TileMapData"], layer, file.reading)
    if supply:
        supply.loaded = _chunk_keys(props["LoadedChunks"])
        supply.edited = _chunk_keys(props["EditedChunks"])
    layer._supply = supply
    return layer


def _chunk_list(keys: set[int]) -> list[list[int]]:
    return [list(coords_of(key)) for key in sorted(keys)]


def _chunk_keys(listed: Node) -> set[int]:
    return {key_of(*checks.int_pair(each.value, "a chunk")) for each in listed.items()}


def _write_text(text: Any, out: ValueWriter) -> dict[str, Any]:
    return changed(text, _TEXT) | present(Font=text.font not in (None, default_font()) and out.value(text.font))


def _read_text(props: Props, file: ValueReader) -> Text:
    return Text(**props.settings(_TEXT), font=file.resource(props["Font"], Font) if props["Font"] else None)


def _write_drawing(drawing: Drawing, out: ValueWriter) -> dict[str, Any]:
    shapes = [each for each in drawing._parts() if not (isinstance(each, Patch) and each.form is Form.POINT)]
    return present(
        Draw=drawing._draw and name_of(drawing._draw),
        PickRect=spelt(drawing._pick_rect),
        Antialiased=drawing._antialiased,
        Parts=[_write_part(each, out) for each in shapes],
    )


def _read_drawing(props: Props, file: ValueReader) -> Drawing:
    draw = _function(props["Draw"], file) if props["Draw"] else None
    drawing = Drawing(draw, pick_rect=props["PickRect"].value, antialiased=props["Antialiased"].flag())
    for node in props["Parts"].items():
        part = _read_part(node, file)
        if isinstance(part, Patch) and part.form is Form.OUTLINED:
            drawing._add(outlines.cut_to(_read_outline(node["Outline"]), part))
        else:
            drawing._add([part])
    drawing._stale = False
    return drawing


def _write_part(part: Part, out: ValueWriter) -> OneLine:
    if not isinstance(part, Patch):
        return OneLine(At=spelt(part.at), **_write_text(part, out))
    props = {name.capitalize(): spelt(getattr(part, name)) for name in ("form", "corner", "across", "down", "color")}
    picture = {"Texture": out.value(part.texture), "Region": spelt(part.region)} if part.texture else {}
    return OneLine(props | picture | present(Hole=part.hole, Outline=spelt(part.outline)))


def _read_outline(node: Node) -> tuple[complex, ...]:
    if len(points := node.items()) < 3:
        raise node.refusal("a list of three or more points")
    return tuple(each.point() for each in points)


def _read_part(node: Node, file: ValueReader) -> Part:
    with node.blamed():
        if node["At"]:
            return _read_text(Props(node), file)._words(node["At"].point())
        corner, across, down = (node[name].point() for name in ("Corner", "Across", "Down"))
        color = checks.color(node["Color"].value, "Color")
        hole = float(np.clip(node["Hole"].number(0), 0, 1))
        patch = Patch(corner, across, down, color, Form(member(node["Form"], Form)), hole=hole)
        if not node["Texture"]:
            return patch
        texture = file.resource(node["Texture"], Texture)._drawable()
        return patch._replace(texture=texture, region=texture._region(node["Region"].value, "Region", may_wrap=True))


OBJECTS: dict[type, tuple[Callable[[Any, ValueWriter], dict[str, Any]], Callable[[Props, ValueReader], Any]]] = {
    TileMapLayer: (_write_layer, _read_layer),
    Text: (_write_text, _read_text),
    Drawing: (_write_drawing, _read_drawing),
}
