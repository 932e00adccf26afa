from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.drawable import Drawable

class ParticleEmitters(Drawable):
    def __init__(self, store: Store) -> None: ...
