"""TrueType and OpenType fonts. What reads them is in components/text, which loads with the first font."""

import os
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import RectLike
from mainframe_ecs.components.schema.resource import Resource, note_file
from mainframe_ecs.components.textures.texture import Cutout, Texture, checked_region, require_drawable

if TYPE_CHECKING:
    from mainframe_ecs.components.text.typeface import Typeface


class Combination(NamedTuple):
    """What a font with options is made of. `main` has none."""

    main: "Font"
    bold: "Font | None"
    fallbacks: tuple["Font", ...]
    icons: dict[str, Cutout]


def default_font_file() -> Path:
    """Return Roboto's file. It is a variable font, whose default instance is the regular weight."""
    return Path(str(resources.files("fontpkg_roboto") / "files" / "Roboto[wdth,wght].ttf"))


class Font(Resource):
    """`Font()` is the default, Roboto, which has the Latin, Greek and Cyrillic alphabets.

    Each character comes from the first that has it, of this font and its `fallbacks`. `bold` replaces it from weight
    600 up. Both take fonts or paths. `icons` names textures, or pairs of a texture and a region, for `[icon=name]`.
    """

    _data: bytes | None = None  # its file, unless it is the default or a combination
    _combination: Combination | None = None

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        fallbacks: Iterable["Font | str | os.PathLike[str]"] = (),
        bold: "Font | str | os.PathLike[str] | None" = None,
        icons: Mapping[str, Texture | tuple[Texture, RectLike]] | None = None,
    ) -> None:
        if isinstance(fallbacks, str) or not isinstance(fallbacks, Iterable):
            raise TypeError(f"fallbacks is {checks.show(fallbacks)}; give a list of fonts or paths")
        others = tuple(_as_font(each, "a fallback") for each in fallbacks)
        cutouts = {} if icons is None else _icons(icons)
        if others or cutouts or bold is not None:
            main = default_font() if path is None else Font(path)
            self._combination = Combination(main, None if bold is None else _as_font(bold, "bold"), others, cutouts)
            self._path = main.path  # but it is more than that file, so a scene holds it whole
        elif path is not None:
            if not Path(path).is_file():
                raise FileNotFoundError(f"there is no font at {path}; check the path, which starts from {Path.cwd()}")
            self._read(Path(path).read_bytes(), str(path))
            note_file(self, Path(path))

    def measure(
        self,
        text: str,
        size: float,
        *,
        width: float | None = None,
        line_spacing: float = 1,
        weight: float | None = None,
        markup: bool = False,
    ) -> tuple[float, float]:
        """The width and height of some text, wrapped at `width`."""
        size = checks.positive(size, "size")
        ems = None if width is None else checks.positive(width, "width") / size
        text = checks.instance(text, "text", str)
        weight = optional_weight(weight, "weight")
        layout = self._typeface.layout(text, ems, weight, checks.flag(markup, "markup"), None)
        return layout.extent(size, checks.positive(line_spacing, "line_spacing"))

    def __deepcopy__(self, memo: Any) -> "Font":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if name != "_typeface"}

    def __repr__(self) -> str:
        main = self._combination.main if self._combination else self
        return f"<Font {self.path.name if self.path else 'Roboto' if main._data is None else 'from a scene'}>"

    def _read(self, data: bytes, name: str) -> None:
        from mainframe_ecs.components.text.typeface import Typeface

        self._data = data
        self._typeface = Typeface.of_file(data, name)

    @cached_property
    def _typeface(self) -> "Typeface":
        from mainframe_ecs.components.text.typeface import Typeface

        if self._combination is None:
            return Typeface.of_file(self._data or default_font_file().read_bytes(), repr(self))
        main, bold, fallbacks, icons = self._combination
        heavy = None if bold is None else bold._typeface
        return Typeface.combined(main._typeface, heavy, [each._typeface for each in fallbacks], icons)


def optional_weight(value: Any, name: str) -> float | None:
    return None if value is None else checks.number(value, name, 1, 1000)


def typeface_of(font: Font | None) -> "Typeface":
    """None stands for the default font."""
    return (font or default_font())._typeface


def source_of(font: Font) -> Combination | bytes | None:
    """Return what a font is made from. That is None for the default."""
    return font._combination or font._data


def font_from(source: Combination | bytes) -> Font:
    font = Font()
    if isinstance(source, Combination):
        font._combination = source
        font._path = source.main.path
    else:
        font._read(source, "the data")
    return font


@cache
def default_font() -> Font:
    return Font()


def _as_font(value: Any, name: str) -> Font:
    if not isinstance(value, Font | str | os.PathLike):
        raise TypeError(f"{name} is {checks.show(value)}; give a Font or the path of one")
    return value if isinstance(value, Font) else Font(value)


def _icons(icons: Any) -> dict[str, Cutout]:
    if not isinstance(icons, Mapping):
        raise TypeError(f"icons is {checks.show(icons)}; give a dict of textures by name")
    return {name: checked_icon(name, picture) for name, picture in icons.items()}


def checked_icon(name: Any, picture: Any) -> Cutout:
    if not checks.instance(name, "an icon's name", str) or "[" in name or "]" in name:
        raise ValueError(f"an icon's name is {name!r}; give one with some letters and no square brackets")
    texture, region = picture if isinstance(picture, tuple) and len(picture) == 2 else (picture, None)
    require_drawable(checks.instance(texture, f"the icon {name!r}", Texture))
    return Cutout(texture, checked_region(texture, region, f"the region of the icon {name!r}"))
