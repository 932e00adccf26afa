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
        self.latin_face = lru_cache(32)(self._choose_latin_face)
        self.face_for = lru_cache(8192)(self._choose_face)

    def whole_weight(self, weight: float | None) -> int:
        """None stands for the main file's own."""
        return self.main.weight if weight is None else round(weight)

    def _choose_latin_face(self, weight: float | None) -> Face | None:
        """Choose the face for all of printable ASCII, or None if no one face will do."""
        weight = self.whole_weight(weight)
        file = self.files[0][weight >= HEAVY]
        return file.face(weight, False) if file.has_ascii else None

    def _choose_face(self, character: str, weight: int, is_slanted: bool) -> Face:
        """Choose the first file that has all of a character, so that its accents fit, or else its first letter."""
        files = [file for regular, bold in self.files for file in ((bold, regular) if weight >= HEAVY else (regular,))]
        ranked = sorted(files, key=lambda file: not file.has_color) if _EMOJI_SELECTOR in character else files
        able = (file for needed in (character, character[0]) for file in ranked if file.has(needed))
        return next(able, files[0]).face(weight, is_slanted)
