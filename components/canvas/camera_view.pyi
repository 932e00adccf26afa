from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.storage.store import Store

def view_from(
    store: Store, entity: int, size: complex, at: complex | None = None, blend: float = 1.0, *, shakes: bool = False
) -> Affine: ...
