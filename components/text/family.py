"""The files and icons behind one `Font`, and which of them shows each character."""

from functools import lru_cache

from mainframe_ecs.components.text.faces import HEAVY, Face, FontFile
from mainframe_ecs.components.text.glyphs import Icon

_EMOJI_SELECTOR = "\ufe0f"


class Family:
    """`files` are tried in order. Each is a regular file and the one that replaces it in bold text."""

    def __init__(self, files: list[tuple[FontFile, FontFile]], icons: dict[str, Icon]) -> None:
        self.files = files
        self.icons = icons
        self.main = files[0][0]
        self.has_color = any(file.has_color for pair in files for file in pair)
        self.face_for = lru_cache(8192)(self._choose_face)

    def first_file(self, weight: int) -> FontFile:
        return self.files[0][weight >= HEAVY]

    def _choose_face(self, character: str, weight: int, is_slanted: bool) -> Face:
        """Choose the first file that has all of a character, so that its accents fit, or else its first letter."""
        files = [file for regular, bold in self.files for file in ((bold, regular) if weight >= HEAVY else (regular,))]
        if _EMOJI_SELECTOR in character:
            files.sort(key=lambda file: not file.has_color)
        able = (file for needed in (character, character[0]) for file in files if file.has(needed))
        return next(able, self.first_file(weight)).face(weight, is_slanted)
