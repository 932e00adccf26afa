"""Finding a scene's entities by what the designer types."""

from mainframe_ecs.editor.branches import in_drawing_order
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.mementos import array_kinds
from mainframe_ecs.world.world import store_of


def found_with_ancestors(document: Document, words: list[str]) -> set[int]:
    """Return the entities that have each lower-case word in their name or a component's, and all above them."""
    store = store_of(document.world)
    found = set()
    for entity in in_drawing_order(store, [document.root]).tolist():
        kinds = *array_kinds(store, entity), *store.objects.entities.get(entity, ())
        text = " ".join([document.world.name(entity) or "", *(each.__name__ for each in kinds)]).casefold()
        if all(word in text for word in words):
            found.update(document.lineage(entity))
    return found
