"""The blend modes of Tiled's layers, as materials."""

from mainframe_ecs.components.canvas.material import BlendMode, Material
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

# Our MULTIPLY also multiplies alpha. In Tiled, a transparent pixel leaves what is under it alone, as white does.
_WHITE_WHERE_CLEAR = (
    "fn fragment(pixel: Pixel) -> vec4f { return vec4f(mix(vec3f(1), pixel.color.rgb, pixel.color.a), 1); }"
)
_MODES = {"add": (None, BlendMode.ADD), "multiply": (_WHITE_WHERE_CLEAR, BlendMode.MULTIPLY)}


def blend_material(mode: Node, reading: Reading) -> Material | None:
    name = mode.string("normal")
    if name in _MODES:
        shader, blend = _MODES[name]
        return Material(shader, blend=blend)
    if name != "normal":
        reading.omissions.add(f"the blend mode {name!r} of a layer")
    return None


def mode_of(material: Material) -> str | None:
    """Return Tiled's name for what a material does, or None if it has none."""
    return next((name for name, each in _MODES.items() if each == (material.shader, material.blend)), None)
