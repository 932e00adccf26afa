from typing import final

@final
class KeptEntries: ...
