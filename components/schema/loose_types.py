"""Names for what public functions take and give where many forms will do. A type checker lets anything be one."""

from typing import Any, TypeAlias

EntityIds: TypeAlias = Any  # one id, or an array or a list of them
Point: TypeAlias = Any  # an (x, y) of numbers, as a tuple, a list or an array
Points: TypeAlias = Any  # one point, or an array of shape (n, 2)
CellCoords: TypeAlias = Any  # the (x, y) of one cell, or an array of shape (n, 2)
RectLike: TypeAlias = Any  # an (x, y, width, height)
ColorLike: TypeAlias = Any  # red, green, blue and perhaps alpha, each from 0 to 1
Numbers: TypeAlias = Any  # a number for one thing, or an array with one for each of many
Flags: TypeAlias = Any  # a bool for one thing, or an array with one for each of many
