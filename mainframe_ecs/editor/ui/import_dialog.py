"""The dialog for an image's import settings."""

from pathlib import Path

from imgui_bundle import imgui

from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.editor.import_settings import ImportSettings, set_import_settings
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import button, field, hint, panel

_ROWS = {
    "mipmaps": ("Mipmaps", "Keeps it from shimmering when it is drawn small."),
    "wrap": ("Wrap", "What a region shows where it reaches past the image."),
    "fix_alpha_border": ("Fix alpha border", "Prevents a dark fringe with linear filtering."),
    "svg_scale": ("SVG scale", "Pixels for each unit. Scenes keep the copies that they already hold."),
}
_SCALES = 1 / 16, 16


class ImportDialog:
    size: tuple[float, float] = (680, 380)

    def __init__(self, context: Context, image: Path) -> None:
        self._context = context
        self._image = image
        self._texture = context.editor.resources.load_kind(image, Texture)
        self._settings = ImportSettings.of(image)
        self.title = f"Import settings of {image.name}"
        self.problem = ""

    def draw(self) -> bool:
        with panel("picture", (-330, 0)):
            imgui.dummy(imgui.get_content_region_avail())
            widgets.swatch(self._context.backend, self._texture, widgets.note("Imported picture"))
        imgui.same_line()
        with panel("settings"):
            hint("{} by {} pixels".format(*self._texture.size), widgets.WHITE)
            for name, (title, about) in _ROWS.items():
                if name != "svg_scale" or self._image.suffix.lower() == ".svg":
                    if (value := field(title, getattr(self._settings, name))) is not None:
                        setattr(self._settings, name, value)
                    hint(about)
            self._settings.svg_scale = float(min(max(self._settings.svg_scale, _SCALES[0]), _SCALES[1]))
            hint(self.problem, widgets.WARNING)
            imgui.set_cursor_pos_y(max(imgui.get_window_height() - 60, imgui.get_cursor_pos_y()))
            is_applied = button("Apply", wide=True) and self._apply()
            return button("Cancel", wide=True) or is_applied

    def _apply(self) -> bool:
        editor = self._context.editor
        editor.problem = None
        editor.do(set_import_settings, editor.document, self._image, self._settings)
        self.problem = editor.problem or ""
        editor.problem = None
        return not self.problem
