from collections.abc import Iterable
from typing import Any, Self, final

from typing_extensions import disjoint_base

from mainframe_ecs.components.text.faces import Face, FontFile
from mainframe_ecs.components.text.family import Family
from mainframe_ecs.components.text.glyphs import Icon
from mainframe_ecs.components.text.markup import Style

LATIN: str

@final
class Run:
    face: Face | Icon
    glyphs: bytes
    is_joined: bool
    width: float
    start: int
    end: int
    level: int
    def __init__(self, *args: object, **kwargs: object) -> None: ...  # it raises; use `shape` or `icon_run`
    def advances(self) -> dict[int, float]: ...

@final
class Line:
    runs: tuple[Run, ...]
    width: float
    start: int
    end: int
    is_right_to_left: bool
    def __new__(cls, runs: Iterable[Run], start: int, end: int, is_right_to_left: bool) -> Self: ...

@final
class Layout:
    text: str
    styles: tuple[Style, ...]
    lines: tuple[Line, ...]
    width: float
    ascent: float
    line_height: float
    widest_piece: float | None
    def __new__(cls, file: FontFile, text: str, styles: tuple[Style, ...], lines: Iterable[Line]) -> Self: ...
    @property
    def edges(self) -> list[int]: ...
    def extent(self, size: float, line_spacing: float) -> tuple[float, float]: ...
    def bounds(self, words: Any) -> tuple[float, float, float, float]: ...
    def line_left(self, words: Any, line: Line) -> float: ...
    def column(self, words: Any) -> float: ...
    def character_numbers(self) -> list[int] | None: ...

def shape(
    face: Face, text: str, start: int, end: int, script: str, level: int, offset: int, tabs: dict[int, int] | None
) -> Run: ...
def icon_run(icon: Icon, start: int, end: int, level: int) -> Run: ...

@disjoint_base
class Layouts:
    family: Family
    def __init__(self, family: Family) -> None: ...
    def layout(
        self, text: str, width: float | None, weight: float | None, has_markup: bool, right_to_left: bool | None
    ) -> Layout: ...
    def lay_out(
        self, text: str, width: float | None, weight: float | None, has_markup: bool, right_to_left: bool | None
    ) -> Layout: ...
