"""Controls that show something, or that a player operates."""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.canvas.item import Clip
from mainframe_ecs.components.schema.fields import Color, Int32, Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.ui.containers import CONTAINERS, Margin, Panel, Scroll, strings
from mainframe_ecs.components.ui.control import FURTHEST, Control

_LARGEST_VALUE = 1e100  # so that a range's length is finite
_LARGEST_FONT = 1e4


class TextDirection(IntEnum):
    """With `AUTO`, the first letter decides."""

    AUTO = 0
    LEFT_TO_RIGHT = 1
    RIGHT_TO_LEFT = 2


class Stretch(IntEnum):
    """How a picture meets its rectangle. `CONTAIN` and `COVER` keep its shape, and `KEEP` and `CENTER` its size."""

    FILL = 0
    CONTAIN = 1
    COVER = 2
    KEEP = 3
    CENTER = 4
    TILE = 5


class Label(Component):
    """Text, with the settings of `Text`. No `font`, a `size` or `weight` of 0, and a white `color` mean the theme's.

    With `wrap` it breaks its lines at the width that it is given, and asks for the height that they need. It asks
    for the width of its longest word, unless its `Control` gives one.
    """

    requires = (Control,)
    _positional = 1

    text: str = ""
    font: Font | None = None
    size: float = field(0.0, low=0, high=_LARGEST_FONT, unit="pixels")
    color: Color = (1, 1, 1, 1)
    wrap: bool = False
    align: Align = Align.START
    vertical_align: Align = Align.CENTER
    line_spacing: float = field(1.0, low=0.01, high=100)
    weight: float = field(0.0, low=0, high=1000)
    outline_size: float = field(0.0, low=0, high=100, unit="pixels")
    outline_color: Color = (0, 0, 0, 1)
    shadow_offset: Vec2 = field(low=-FURTHEST, high=FURTHEST, unit="pixels")
    shadow_color: Color = (0, 0, 0, 0.5)
    markup: bool = False
    visible_characters: Int32 = field(-1, low=-1, description="-1 shows them all")
    direction: TextDirection = TextDirection.AUTO


class ColorRect(Component):
    """A rectangle of one colour."""

    requires = (Control,)

    color: Color = (1, 1, 1, 1)


class TextureRect(Component):
    """A texture, or a `region` of it. It asks for the picture's size, unless it may `shrink`."""

    requires = (Control,)
    _positional = 1

    texture: Texture | None = None
    region: Annotated[Any, np.float64, 4] = field(low=0, high=FURTHEST, unit="pixels")
    stretch: Stretch = Stretch.CONTAIN
    shrink: bool = False
    flip_h: bool = False
    flip_v: bool = False


class ProgressBar(Component):
    """Fills as `value` goes from `low` to `high`. A white `color` means the theme's."""

    requires = (Control,)
    _positional = 1

    value: float = field(0.0, low=-_LARGEST_VALUE, high=_LARGEST_VALUE)
    low: float = field(0.0, low=-_LARGEST_VALUE, high=_LARGEST_VALUE)
    high: float = field(1.0, low=-_LARGEST_VALUE, high=_LARGEST_VALUE)
    color: Color = (1, 1, 1, 1)
    vertical: bool = False
    show_percent: bool = False


class Button(Component):
    """Emits `Pressed`. A `toggle` also flips `checked` and emits `Toggled`. A `flat` one has no box while at rest."""

    requires = (Control,)
    _positional = 1

    text: str = ""
    icon: Texture | None = None
    align: Align = Align.CENTER
    flat: bool = False
    toggle: bool = False
    checked: bool = False
    group: str = field("", description="Checking it unchecks the others of its group")
    disabled: bool = False


class CheckBox(Component):
    """Emits `Pressed` and `Toggled`. Those that name one `group` are radio buttons."""

    requires = (Control,)
    _positional = 1

    text: str = ""
    checked: bool = False
    group: str = field("", description="Checking it unchecks the others of its group")
    disabled: bool = False


class Slider(Component):
    """Emits `ValueChanged`. With a `step` of 0 it slides freely, and a key moves it a twentieth of the way."""

    requires = (Control,)
    _positional = 1

    value: float = field(0.0, low=-_LARGEST_VALUE, high=_LARGEST_VALUE)
    low: float = field(0.0, low=-_LARGEST_VALUE, high=_LARGEST_VALUE)
    high: float = field(1.0, low=-_LARGEST_VALUE, high=_LARGEST_VALUE)
    step: float = field(0.0, low=0, high=_LARGEST_VALUE)
    vertical: bool = False
    disabled: bool = False


class OptionList(Component):
    """Shows one of its `items`, and drops down a list of them all. Emits `Selected`. A `selected` of -1 is none."""

    requires = (Control,)
    _positional = 1

    items: tuple[str, ...] = field(()).hooked(convert=strings)
    selected: Int32 = field(0, low=-1)
    disabled: bool = False


class TextField(Component):
    """One line that the player edits. Emits `TextChanged` and `TextSubmitted`.

    The selection reaches from `caret` over `selection` characters, which are before it if that is negative.
    """

    requires = (Control, Clip)
    _positional = 1

    text: str = ""
    placeholder: str = ""
    max_length: Int32 = field(0, low=0, description="0 is no limit")
    secret: bool = field(False, description="Whether it shows dots, and cannot be copied")
    align: Align = Align.START
    read_only: bool = False
    disabled: bool = False
    caret: Int32 = field(0, low=0)
    selection: Int32 = 0
    _scroll: float = field(0.0, low=0, high=FURTHEST, unit="pixels")


OPERATED: tuple[type[Component], ...] = (Button, CheckBox, Slider, OptionList, TextField)
# An entity is at most one of these.
KINDS: tuple[type[Component], ...] = (Label, ColorRect, TextureRect, ProgressBar, *OPERATED, *CONTAINERS)
for _kind in KINDS:
    _kind._excludes = KINDS
Panel._excludes = Margin._excludes = (Scroll,)  # its content would slide over their padding
