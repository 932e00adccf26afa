"""Godot's texture filters, by the numbers that a node has for them.

0 inherits. The rest come in pairs of nearest and linear: 1 and 2 plain, 3 and 4 with mipmaps, 5 and 6 anisotropic too.
"""

from mainframe_ecs.components.canvas.item import TextureFilter
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.project import Project

# A project's own list is Nearest, Linear, Linear Mipmap, Nearest Mipmap.
_PROJECT_FILTERS = {0: 1, 1: 2, 2: 4, 3: 3}


def default_filter(project: Project) -> int:
    return _PROJECT_FILTERS.get(int(project.settings.get("textures/canvas_textures/default_texture_filter", 1)), 2)


def texture_filter(number: int) -> TextureFilter:
    if not number:
        return TextureFilter.INHERIT
    return TextureFilter.NEAREST if number % 2 else TextureFilter.LINEAR


def uses_mipmaps(number: int) -> bool:
    return number > 2


def filters_in(node: Blueprint, default: int) -> set[int]:
    """Return every filter that a scene may draw with."""
    found = {default, node["texture_filter"].integer(0)}
    return found.union(*(filters_in(child, default) for child in node.children.values()))
