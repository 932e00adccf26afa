"""The colours that pictures, particles and text share, as 0xRRGGBB."""

NIGHT = 0x0E1024
DUSK = 0x232748
MOSS = 0x1C3238
STONE = 0x3A3C58
MOON = 0xDDE3F5
MIST = 0x9A8FD0  # monsters
FLAME = 0xFFD36B  # the lamplighter's side
EMBER = 0xF2823A
BLOOD = 0xE8485C  # health
VENOM = 0xFF5FC8  # monsters' shots
DEW = 0x6FE8E0  # experience


def color(rgb: int, alpha: float = 1) -> tuple[float, float, float, float]:
    """Return a colour as the engine takes it."""
    return (rgb >> 16) / 255, (rgb >> 8 & 255) / 255, (rgb & 255) / 255, alpha
