from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.drawable import Drawable

class AnimatedSprites(Drawable):
    def __init__(self, store: Store) -> None: ...

class Sprites(Drawable):
    def __init__(self, store: Store) -> None: ...
