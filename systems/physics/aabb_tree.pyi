from typing import final

@final
class Matches: ...

@final
class AabbTree:
    @property
    def height(self) -> int: ...
    @property
    def nodes_visited(self) -> int: ...
