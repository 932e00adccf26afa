"""A row with the file of a scene's tile set, frames or animations, and buttons to save it or load another."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.editor.resource_files import check_free, save_resource
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.formats.loading import EDITABLE

_FIRST_NAMES = {"TileSet": "tiles.mres", "SpriteFrames": "frames.mres", "AnimationLibrary": "animations.mres"}


def resource_bar(context: Context, resource: Resource, use: Callable[[Any], object]) -> None:
    """`use` puts another resource in its place. A resource that is open by itself has the File menu instead."""
    editor = context.editor
    document = editor.document
    kind = type(resource).__name__
    if document.resource is not None:
        return

    def saved(path: Path) -> None:
        save_resource(document, resource, path)
        editor.report(f"Saved {path}")

    def chosen(path: Path) -> None:
        loaded = editor.resources.load_kind(path, type(resource))
        if loaded is not resource:
            use(loaded)

    if widgets.tool("floppy-disk", f"Save {kind} as", "give it a .mres file, which other scenes can share"):
        context.dialogs.pick_file(
            f"Save the {kind}",
            (".mres",),
            saved,
            saving=resource.path or context.dialogs.folder / _FIRST_NAMES[kind],
            own=resource.path,
            check=partial(check_free, document, resource),
        )
    if widgets.tool("folder-open", f"Load {kind}", "use one from a file in its place"):
        context.dialogs.pick_file(f"Choose a {kind}", EDITABLE, chosen)
    name = f" {resource.path.name}" if resource.path else " In the scene"
    imgui.text_unformatted(widgets.shortened(name, imgui.get_content_region_avail().x))
    widgets.tooltip(str(resource.path or "It is saved inside this scene"))
    imgui.separator()
