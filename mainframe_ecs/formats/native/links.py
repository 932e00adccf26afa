"""Which scene files hold instances of which, as they are on disk now. A prefab in memory may be older than its file."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import linked_path


def route_between(first: Path, last: Path) -> list[Path]:
    """Return the files through which one holds an instance of another, with both ends, or else nothing."""
    routes = [[first]]
    seen = {first}
    for route in routes:
        if route[-1] == last:
            return route
        linked = [each for each in _links_of(route[-1]) if each not in seen]
        seen.update(linked)
        routes += [[*route, each] for each in linked]
    return []


def _links_of(path: Path) -> tuple[Path, ...]:
    with suppress(OSError, FormatError):  # a file that cannot be read leads nowhere
        status = path.stat()
        return _read_links(path, status.st_ino, status.st_mtime_ns, status.st_size)
    return ()


@lru_cache(256)
def _read_links(path: Path, *version: int) -> tuple[Path, ...]:
    """`version` only keys the cache, since a level asks once for each of its instances."""
    links = [entry["instance"] for entry in Node.of_json(path)["nodes"].items()]
    return tuple(dict.fromkeys(linked_path(link).resolve() for link in links if link))
