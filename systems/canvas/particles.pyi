from mainframe_ecs.components.particles.pool import Pool
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.drawable import Drawable

class ParticleEmitters(Drawable):
    def __init__(self, store: Store) -> None: ...
    def active(self) -> list[tuple[int, Pool]]: ...
