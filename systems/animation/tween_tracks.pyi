from typing import Any, final

import numpy as np
from typing_extensions import disjoint_base

from mainframe_ecs.components.math.arrays import Array

def row_dtype(shape: tuple[int, ...], align: bool) -> np.dtype[Any]: ...
def tween_rows(count: int, shape: tuple[int, ...]) -> Array: ...

@final
class Track: ...

@disjoint_base
class Call: ...
