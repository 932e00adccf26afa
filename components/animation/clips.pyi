from typing import final

@final
class Clip: ...

@final
class Clips:
    def clear(self) -> None: ...
