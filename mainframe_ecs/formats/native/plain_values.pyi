from typing import Any

from mainframe_ecs.components.schema.values import Layout, Values

def plain_props(
    record: Values, keys: list[Any], shared: tuple[type, ...], write_shared: Any
) -> dict[str, Any] | None: ...
def plain_record(layout: Layout, fields: list[Any], given: dict[str, Any], loaded: dict[Any, Any]) -> Any: ...
