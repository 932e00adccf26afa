"""What every panel is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from imgui_bundle import imgui

from mainframe_ecs.components.textures.texture import Texture, require_drawable
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.backend import Backend
from mainframe_ecs.editor.ui.dialogs import IMAGES, Dialogs


@dataclass
class Context:
    """What the panels share. `tab` is the bottom panel's open tab, and `wanted_tab` asks for another."""

    editor: Editor
    backend: Backend
    dialogs: Dialogs
    tab: str = "Output"
    wanted_tab: str | None = None
    view_middle: complex = 0j  # in the world
    view_rect: tuple[float, ...] = (0, 0, 1, 1)  # the left, top, right and bottom of the view, in the world
    open_file: Callable[[Path], object] = lambda path: None  # the shell sets it
    _dragged_file: Path = Path()

    def drag_file(self, path: Path) -> None:
        """Make a file what the present drag carries."""
        self._dragged_file = path
        imgui.set_drag_drop_payload_py_id("file", 0)

    def dropped_file(self) -> Path | None:
        """Return the file that was just dragged onto the last control."""
        return None if widgets.dropped("file") is None else self._dragged_file

    def pick_texture(self, title: str, then: Callable[[Texture], object], *, many: bool = False) -> None:
        def loaded(path: Path) -> None:
            then(require_drawable(self.editor.resources.load_kind(path, Texture)))

        self.dialogs.pick_file(title, IMAGES, loaded, many=many)
