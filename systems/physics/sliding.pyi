from typing import final

ANGLE_SLACK: float
STEEPEST: int

@final
class Character: ...
