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

# Pictures name their colours by these characters. Each ramp runs from dark to light.
RAMPS = {
    "#12345W": (NIGHT, DUSK, STONE, 0x565A7E, 0x7C82A6, 0xAAB0CE, MOON),  # stone and moonlight
    "uvmML": (0x352A5E, 0x54468C, 0x7566B2, MIST, 0xC9C2EE),  # monsters
    "rRoyY": (0x8C2F39, 0xC9482F, EMBER, FLAME, 0xFFF4CF),  # fire
    "bBtSs": (0x452E38, 0x7A4E3C, 0xB5804E, 0xD29672, 0xF7CBA4),  # wood, brass and skin
    "kpPQ": (0x5E1F5C, 0xB0308F, VENOM, 0xFFD6F2),  # venom
    "cCD": (0x23859A, DEW, 0xDDFFFA),  # dew
    "defFgGH": (0x0D1820, 0x15272F, MOSS, 0x203A3D, 0x2A4C4A, 0x3C6A60, 0x62967E),  # leaves
    "nNaA": (0x142148, 0x1C3262, 0x30528E, 0x6C93CC),  # water
    "ijJ": (0x2B2A38, 0x3B3542, 0x4D444E),  # earth
    "xXh": (0x3A1E36, 0x54263E, BLOOD),  # carpet and blood
    "679": (0x191B32, 0x272A46, 0x2E3150),  # flagstones
}
INKS = {ink: rgb for ramp, colors in RAMPS.items() for ink, rgb in zip(ramp, colors, strict=True)}


def color(rgb: int, alpha: float = 1) -> tuple[float, float, float, float]:
    """Return a colour as the engine takes it."""
    return (rgb >> 16) / 255, (rgb >> 8 & 255) / 255, (rgb & 255) / 255, alpha
