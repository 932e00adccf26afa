"""What the canvas hands to the GPU: the record layouts that `records.wgsl` mirrors, and one frame's work.

Everything drawn is an instance: a place, a quad and an appearance. A quad is a region of a texture page and the
parallelogram that it covers. An appearance is what an entity adds, such as its axes, its colour and its offset; its
layout is in `records.pxd`. Like things share one, so a moving, playing sprite costs 16 bytes a frame.
Vectors are complex64.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.material import BlendMode, Material
from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array

# `quad` counts from the appearance's `first_quad`. Above its 22 bits are 8 of animation phase and two flips.
INSTANCE = np.dtype([("place", "c8"), ("quad", "u4"), ("appearance", "u4")])
NO_INSTANCES = np.zeros(0, INSTANCE)
EDGE_SHIFT = 8  # in a flat layer's appearance's flags, of its chunk size

QUAD = np.dtype(
    [
        *[
            ("region", "f4", 4),
            ("image", "f4", 4),
            ("color", "f4", 4),
            ("centre", "c8"),
            ("across", "c8"),
            ("down", "c8"),
        ],
        *[("page", "u4"), ("animation", "u4")],  # the first of its steps, or 0
        *[("trimmed", "c8"), ("unused", "c8")],  # the size that a frame's margins add
    ]
)
# `image` is where the whole texture lies. Above its 3 bits, `page` holds how the quad is sampled and cut.
WRAP_SHIFT = 4
MIPMAPS = 1 << 6
# One frame of a tile's animation, shown until the share `end` of the cycle.
STEP = np.dtype(
    [("region", "f4", 4), ("image", "f4", 4), ("end", "f4"), ("page", "u4"), ("cycle", "u4"), ("scatter", "f4")]
)
# A window of cells in drawing order. For each of its chunks, the chunk's row on the GPU follows it as int32.
LATTICE = np.dtype(
    [
        *[("columns", "i4"), ("edge", "i4"), ("chunks_across", "i4"), ("unused", "i4")],
        *[("first_cells", "i4", (2, 2)), ("along", "i4", 2), ("down", "i4", 2)],  # of two rows; `down` skips one
        *[("first_centres", "c8", 2), ("pitch", "c8")],
    ]
)
VIEW_SIZE = 256  # bytes, the alignment of a dynamic offset; `ViewRow` in views.pyx has the layout
# `x` and `y` take screen pixels from `centre` to the light's own square, from -1 to 1. No region: no texture.
LIGHT = np.dtype(
    [
        ("x", "c8"),
        ("y", "c8"),
        ("color", "f4", 4),
        ("region", "f4", 4),
        ("centre", "c8"),
        ("page", "u4"),
        ("mask_and_mode", "u4"),
    ]
)
MAX_LIGHTS = 64
LINE_END = np.dtype([("place", "c8"), ("color", "u1", 4)])
_FIRST_VIEW = range(1)


class Style(NamedTuple):
    """Which variant of the shader a draw needs. Each feature left out makes a software adapter faster."""

    linear: bool = False
    styled: bool = False  # animated or tinted tiles
    colored: bool = False  # colours by cell
    opaque: bool = False
    fancy: bool = False  # figures, wrapping or mipmaps
    lit: bool = False
    custom: bool = False  # a material's own shader
    cuts: bool = False  # empty cells must be discarded, as transparency alone would not hide them
    blend: BlendMode = BlendMode.MIX


@dataclass(slots=True)
class Draw:
    """A run of instances, of the kind "quad", "particle" or, for a layer's `cells`, "chunk", "overview" or "row"."""

    kind: str
    vertices: int  # for each instance
    first: int
    length: int
    style: Style
    cells: "CellSheet | None" = None
    instances: Any = None  # of a "chunk" draw; each one's `quad` is its row of `cells`
    fills_view: bool = False
    to_screen: Affine | None = None  # from its instances' places, if it fills the view and has no tint
    views: range = _FIRST_VIEW  # it is drawn through each of these rows of the view buffer
    scissor: tuple[int, ...] | None = None
    material: Material | None = None
    chunks: int = 0

    @property
    def hides_everything(self) -> bool:
        return self.fills_view and self.style.opaque and self.scissor is None and len(self.views) == 1


OwnDraw = Callable[[int, bool, Affine], Draw]  # from its first instance, its filter and its canvas's way to the screen
Run = tuple[int, int, int, int, int, OwnDraw | None, bool, bool]  # see `DrawList.finish`


class ListUpdate(NamedTuple):
    """What a draw list has to upload, each with its offset in bytes, and all its runs."""

    instances: Array
    instances_offset: int
    appearances: bytes
    appearances_offset: int
    quads: bytes
    quads_offset: int
    runs: list[Run]


class CellSheet:
    """Names one layer's texture of resident chunks, a chunk to a row. The GPU's copy lives as long as this."""

    def __init__(self, edge: int, capacity: int, colored: bool, art_size: tuple[float, float] = (1, 1)) -> None:
        self.edge = edge
        self.capacity = capacity
        self.colored = colored
        self.art_size = art_size


class CellUpload(NamedTuple):
    sheet: CellSheet
    first_row: int
    codes: Array
    colors: Array | None


@dataclass(slots=True)
class RenderStats:
    """Counts for a renderer's last `prepare` or `render`."""

    draw_calls: int = 0
    sprites_drawn: int = 0  # in view; like `tiles_drawn`, it counts those that an opaque layer covers
    tiles_drawn: int = 0  # one by one; the tiles of other layers are in `chunks_drawn`
    chunks_drawn: int = 0
    figures_redrawn: int = 0  # drawings and texts that were laid out again
    chunks_uploaded: int = 0  # new or edited; among many, the others in view go along, and count only as bytes
    bytes_uploaded: int = 0
    particles_drawn: int = 0  # in view


@dataclass(slots=True)
class Frame:
    """What to upload, and what to draw."""

    writes: list[tuple[str, int, Array | bytes]] = field(default_factory=list)  # buffer, offset in bytes, data
    page_shape: tuple[int, int, int] | None = None  # start again with pages of this width, height and count
    images: list[tuple[tuple[int, int, int], Array]] = field(default_factory=list)  # (x, y, page), pixels
    corners: Array | None = None  # for each tile quad, its place in the pages, packed for flat layers
    cells: list[CellUpload] = field(default_factory=list)
    lattices: list[tuple[CellSheet, Array]] = field(default_factory=list)
    draws: list[Draw] = field(default_factory=list)
    line_ends: int = 0
    stats: RenderStats = field(default_factory=RenderStats)


class Uploads:
    """Leaves out the writes that would change nothing."""

    _MOST_COMPARED = 1 << 18  # bytes of an array; a larger one is seldom the same, and would have to be copied

    def __init__(self) -> None:
        self._last: dict[str, tuple[int, bytes] | None] = {}

    def write(self, frame: Frame, buffer: str, data: Array | bytes, offset: int = 0) -> None:
        if not isinstance(data, bytes):
            if data.nbytes > self._MOST_COMPARED:
                self._last[buffer] = None
                frame.writes.append((buffer, offset, data))
                return
            data = data.tobytes()
        if self._last.get(buffer) != (offset, data):
            self._last[buffer] = offset, data
            frame.writes.append((buffer, offset, data))

    def forget(self, buffer: str) -> None:
        self._last[buffer] = None
