"""The sound effects. Those with a pitch keep to D, F, G, A and C, which suit every tune that is fought to."""

from collections.abc import Callable

from mainframe_ecs.demos.nightfall.sounds.synth import (
    Samples,
    after,
    clock,
    glide,
    hertz,
    hiss,
    mix,
    note_number,
    struck,
    swelled,
    tone,
    trembling,
)


def chime(notes: str, seconds: float, gap: float = 0.07) -> Samples:
    """Strike some notes one after another."""
    partials = [(1, 1, 0), (2, 0.25, 8), (3, 0.08, 20)]
    strokes = [struck(tone(hertz(note_number(note)), clock(seconds), partials)) for note in notes.split()]
    return mix(*(after(index * gap, stroke) for index, stroke in enumerate(strokes)))


def thump(pitch: float, seconds: float) -> Samples:
    return struck(glide(pitch, pitch / 3, seconds, harmonics=2))


def whoosh(pitches: tuple[float, ...], seconds: float) -> Samples:
    """Return a rush of air that passes through some pitches."""
    gap = seconds / (len(pitches) + 1)
    return mix(*(after(index * gap, swelled(hiss(pitch, 2 * gap))) for index, pitch in enumerate(pitches)))


def bell() -> Samples:
    """A church bell has a hum an octave below its note, and a minor third above."""
    partials = [(0.5, 0.5, 0), (1, 1, 0.5), (1.004, 0.3, 0), (1.19, 0.3, 2), (2, 0.5, 3), (3, 0.2, 6), (4.2, 0.1, 12)]
    return struck(tone(hertz(note_number("D4")), clock(1.1), partials))


def kindle() -> Samples:
    return mix(whoosh((200, 450, 900, 500), 0.7), thump(150, 0.4), after(0.25, 0.8 * chime("D4 A4 D5 A5", 1.1, 0.1)))


def warning() -> Samples:
    """Two calls of a distant horn."""
    low, high = (hertz(note_number(note)) for note in ("A2", "D3"))
    return mix(swelled(glide(low, low, 0.45, harmonics=7)), after(0.33, swelled(glide(high, high, 0.8, harmonics=7))))


def gate() -> Samples:
    grinding = trembling(swelled(hiss(170, 1, 1.1)), 13)
    return mix(grinding, after(0.8, thump(130, 0.4)), after(0.85, 0.5 * chime("G4 D5 G5", 0.9, 0.11)))


def roar() -> Samples:
    voices = glide(190, 70, 1.5, harmonics=12), 0.6 * glide(275, 96, 1.5, harmonics=8), 0.7 * hiss(600, 1.5, 1.2)
    return trembling(struck(swelled(mix(*voices))), 23)


def blast() -> Samples:
    rumble = struck(hiss(130, 2, 1.2)), 0.6 * struck(hiss(900, 0.8, 1.3)), thump(120, 0.9)
    return mix(*rumble, after(0.45, 0.25 * chime("D5 A5 D6 A6", 1.3, 0.13)))


# How each is made, and its peak. The more often it is heard, the quieter it is.
CUES: dict[str, tuple[Callable[[], Samples], float]] = {
    "dart": (lambda: mix(struck(glide(760, 380, 0.09), 0.008), 0.5 * whoosh((1600, 900), 0.08)), 0.08),
    "hit": (lambda: mix(thump(330, 0.06), 0.4 * struck(hiss(1100, 0.035))), 0.2),
    "kill": (lambda: mix(struck(hiss(650, 0.12), 0.006), 0.7 * struck(glide(480, 200, 0.08))), 0.18),
    "dew": (lambda: chime("D5", 0.16), 0.12),
    "bell": (bell, 0.24),
    "oil": (lambda: mix(0.5 * chime("A6 D6", 0.07, 0.025), after(0.03, whoosh((300, 650, 400), 0.36))), 0.16),
    "sickle": (lambda: trembling(whoosh((700, 1500, 1000), 0.3), 18, 0.7), 0.15),
    "dash": (lambda: mix(whoosh((450, 1000, 2000), 0.2), 0.3 * swelled(glide(200, 520, 0.16))), 0.22),
    "hurt": (lambda: mix(struck(glide(340, 110, 0.28, harmonics=6)), 0.7 * struck(hiss(800, 0.12, 1))), 0.55),
    "heal": (lambda: chime("F5 A5 C6", 0.45), 0.24),
    "chest": (lambda: mix(thump(240, 0.1), after(0.06, chime("G4 C5 D5 G5 C6 D6", 0.55, 0.06))), 0.3),
    "level_up": (lambda: mix(chime("D5 F5 A5 D6", 0.7, 0.08), after(0.24, 0.5 * chime("D4 A4", 0.9, 0))), 0.32),
    "kindle": (kindle, 0.42),
    "growl": (lambda: trembling(swelled(mix(glide(95, 125, 0.36, harmonics=9), 0.5 * hiss(420, 0.36))), 31, 0.6), 0.36),
    "spit": (lambda: trembling(struck(glide(320, 860, 0.16, harmonics=2), 0.01), 42), 0.22),
    "warning": (warning, 0.3),
    "gate": (gate, 0.4),
    "roar": (roar, 0.5),
    "blast": (blast, 0.6),
    "letter": (lambda: chime("A4", 0.045), 0.11),
    "move": (lambda: chime("D5", 0.07), 0.16),
    "accept": (lambda: chime("D5 A5", 0.22, 0.06), 0.2),
}
