from typing import final

@final
class Pusher: ...
