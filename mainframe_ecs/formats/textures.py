"""Image files as textures: the common kinds, SVG, Aseprite's own, and the settings in a `.meta` beside each."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.origins import tracing
from mainframe_ecs.components.textures.texture import Texture, Wrap
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.files import read_bytes

ASEPRITE = (".ase", ".aseprite")
_WRAPS = {each.name.lower(): each for each in Wrap}
_META_READERS: dict[str, tuple[str, Callable[[Node], Any]]] = {
    "mipmaps": ("mipmaps", Node.flag),
    "fixAlphaBorder": ("fix_alpha_border", Node.flag),
    "svgScale": ("svg_scale", Node.number),
    "wrap": ("wrap", lambda node: node.holding(node.string().lower()).choice(_WRAPS)),
}
_META_UNUSED = ("filter", "colorSpace", "anisotropy")  # an item has its own filter, and the others are for 3D


def read_texture(path: Path, omissions: Counter[str], spend: Callable[[int], None], **options: Any) -> Texture:
    """Read an image or the first frame of a sprite. `options` override its `.meta`, and `spend` counts pixels."""
    with tracing(path, options={name: each for name, each in options.items() if name == "svg_scale"}) as trace:
        texture = _read(path, omissions, spend, meta_options(path, omissions) | options)
    trace.gave(texture)
    return texture


def _read(path: Path, omissions: Counter[str], spend: Callable[[int], None], options: dict[str, Any]) -> Texture:
    svg_scale = options.pop("svg_scale", 1)
    suffix = path.suffix.lower()
    if suffix in ASEPRITE:
        return Texture(_first_frame(path, omissions, spend), **options)
    if suffix == ".svg":
        from mainframe_ecs.formats.svg import rasterize

        texture = Texture(rasterize(path, omissions, svg_scale), **options)
    else:
        texture = Texture.load(path, **options)
    spend(texture.size[0] * texture.size[1])
    return texture


def meta_file(image: Path) -> Path:
    return image.with_name(image.name + ".meta")


def is_unitys(meta: bytes) -> bool:
    """Unity keeps its own settings under the same name."""
    return b"fileFormatVersion:" in meta[:32]


def meta_options(image: Path, omissions: Counter[str] | None = None) -> dict[str, Any]:
    """Return the options that an image's `.meta` gives."""
    omissions = Counter() if omissions is None else omissions
    path = meta_file(image)
    if not path.is_file():
        return {}
    options = {}
    try:
        data = read_bytes(path)
        if is_unitys(data):
            return {}
        root = Node.of_json(path, data)
        omissions.update(f"{key!r} of {path.name}, which is not in 'settings'" for key in _META_READERS if root[key])
        for key, value in root["settings"].entries().items():
            if key in _META_READERS:
                name, read = _META_READERS[key]
                options[name] = read(value)
            elif key not in _META_UNUSED:
                omissions[f"{key!r} of {path.name}"] += 1
    except FormatError as error:
        omissions[f"the settings in {path.name} ({error})"] += 1
        return {}
    return options


def _first_frame(path: Path, omissions: Counter[str], spend: Callable[[int], None]) -> Array:
    from mainframe_ecs.formats.aseprite.binary import read_document
    from mainframe_ecs.formats.aseprite.flattening import Flattener

    document = read_document(path)
    pixels = Flattener(document, spend).flatten(document.frames[0])
    omissions.update({f"{each}, in {path.name}" for each in document.skipped})
    return pixels
