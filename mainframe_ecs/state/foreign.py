"""What a file holds that this program has no class for."""

from dataclasses import dataclass
from typing import Any

from mainframe_ecs.components.schema.resource import PlainData


@dataclass(eq=False, repr=False)
class Foreign(PlainData):
    """Part of a file that is kept only to be saved again.

    It is JSON in which references have become resources and entities. On an entity, it is the rest of its node.
    """

    data: dict[str, Any]

    def row(self, row: int, count: int) -> "Foreign":
        """Return one entity's share of what a batch has."""

        def share(data: Any) -> Any:
            if not isinstance(data, dict):
                return data
            if list(data) == ["rows"] and isinstance(data["rows"], list) and len(data["rows"]) == count:
                return data["rows"][row]
            return {key: share(each) for key, each in data.items()}

        return Foreign(share(self.data))

    def __repr__(self) -> str:
        name = self.data.get("class") or self.data.get("function") or self.data.get("type")
        return f"<{name}, which was not given to load in using=>"
