from typing import final

@final
class CachedFigure: ...
