"""The music, in the sequencer's notation. The lamplighter's theme runs through it: D, down to A, and up the scale."""

from mainframe_ecs.demos.nightfall.sounds.instruments import bass, flute, harp, music_box, organ, reed, strings
from mainframe_ecs.demos.nightfall.sounds.sequencer import Part, Score

# The theme as a lullaby, in D minor.
LULLABY = """
    D5 - - - A4 -     | D5 - E5 - F5 -    | F5 - - E5 D5 -    | Bb4 - - - - -
    C5 - - - A4 -     | C5 - F5 - A5 -    | G5 - - F5 G5 -    | E5 - - - - -
    D5 - - - A4 -     | D5 - E5 - F5 -    | Bb5 - - A5 F5 -   | G5 - - - D5 -
    F5 - - E5 D5 -    | E5 - - - C#5 -    | D5 - - - - -      | . . . . . .
"""
TITLE = Score(
    steps_a_minute=176,
    steps_a_bar=6,
    chords="Dm Dm Bb Bb F F C C   Dm Dm Bb Gm Dm A Dm Dm",
    parts=(
        Part(music_box, LULLABY, 1),
        Part(flute, "1 - - - - - | 2 - - - 1 -", 0.22, range(8, 16), lowest="Bb3", pan=0.3),
        Part(harp, "0 2 3 4 3 2", 0.4, lowest="C3", pan=-0.3),
        Part(strings, "012 - - - - -", 0.12, pan=0.2),
        Part(bass, "0 - - - - -", 0.35, lowest="Bb1"),
    ),
    reverb=0.5,
    loudness=0.075,
)

# The theme as a march. Then come a brighter strain, and a lull that rests the ear.
MARCH = """
    D5 - - A4 D5 E5 F5 -    | F5 - - E5 D5 - Bb4 -  | C5 - - A4 C5 F5 A5 -    | G5 - - F5 E5 - - .
    D5 - - A4 D5 E5 F5 -    | Bb5 - - A5 F5 - D5 -  | G5 - F5 E5 D5 - Bb4 D5  | E5 - - - C#5 - A4 -
    D5 - - A4 D5 E5 F5 -    | F5 - - E5 D5 - F5 G5  | A5 - - F5 A5 - C6 -     | G5 - - F5 E5 - C5 -
    D5 - F5 - Bb5 - A5 G5   | A5 - - F5 D5 - F5 -   | E5 - - D5 C#5 - E5 -    | D5 - - - - - . .
"""
STRAIN = """
    F5 - F5 G5 F5 - D5 F5   | G5 - G5 A5 G5 - E5 G5 | A5 - - C6 A5 - E5 G5    | F5 - E5 F5 D5 - - .
    Bb4 - D5 - G5 - F5 G5   | E5 - G5 - C6 - Bb5 -  | A5 - - G5 F5 - G5 A5    | E5 - - - - - . .
"""
LULL = """
    A5 - - - F5 - D5 -      | G5 - - - E5 - C5 -    | F5 - - - D5 - Bb4 -     | A4 - C5 - F5 - - -
    G5 - - - Bb5 - D6 -     | A5 - - - F5 - D5 -    | F5 - - - D5 - F5 -      | E5 - - - C#5 - A4 -
"""
MOOR = Score(
    steps_a_minute=236,
    steps_a_bar=8,
    chords="Dm Bb F C Dm Bb Gm A   Dm Bb F C Gm Dm A Dm   Bb C Am Dm Gm C F A   Dm C Bb F Gm Dm Bb A",
    parts=(
        Part(flute, MARCH, 0.6, range(16)),
        Part(reed, STRAIN, 0.52, range(16, 24)),
        Part(music_box, LULL, 0.75, range(24, 32)),
        Part(harp, "0 2 3 2 4 2 3 2", 0.3, lowest="E3", pan=-0.4),
        Part(strings, "012 - - - - - - -", 0.13, range(8, 32), pan=0.4),
        Part(bass, "0 - . 0 2 - 3 2", 0.55, range(24), lowest="Bb1"),
        Part(bass, "0 - - - - - 2 -", 0.5, range(24, 32), lowest="Bb1"),
        Part(None, "K . x . K . x x", 0.7, range(8)),
        Part(None, "K x S x K K S x | K x S x K x S x | K x S x K K S x | K x S x K T T S", 0.7, range(8, 24)),
        Part(None, "K . x . . . x .", 0.55, range(24, 32)),
    ),
)

# A jig for the organ, in G minor.
JIG = """
    G5 - - D5 G5 A5   | Bb5 - A5 G5 - D5  | Eb5 - - G5 - Bb5  | A5 - - F#5 - D5
    G5 - - D5 G5 A5   | Bb5 - C6 D6 - Bb5 | C6 - G5 Eb5 - G5  | F#5 - - - - .
    G5 - - Eb5 G5 Bb5 | A5 - - F5 A5 C6   | D6 - C6 Bb5 - F5  | G5 - - Bb5 - G5
    Eb5 - G5 C6 - G5  | Bb5 - G5 D5 - G5  | A5 - G5 F#5 - A5  | G5 - - - - .
"""
CHANT = """
    Eb5 - - - - -     | D5 - - Bb4 - -    | C5 - - Eb5 - G5   | D5 - - - - -
    G5 - - F5 - Eb5   | F5 - - D5 - Bb4   | C5 - D5 Eb5 - C5  | D5 - - A4 - -
"""
ABBEY = Score(
    steps_a_minute=288,
    steps_a_bar=6,
    chords="Gm Gm Eb D Gm Gm Cm D   Eb F Bb Eb Cm Gm D Gm   Cm Gm Cm Gm Eb Bb Cm D   " * 2,
    parts=(
        Part(organ, JIG, 0.5, range(16)),
        Part(music_box, CHANT, 0.8, range(16, 24)),
        Part(flute, JIG, 0.55, range(24, 40)),
        Part(organ, CHANT, 0.5, range(40, 48)),
        Part(music_box, "4 - - 3 - 2", 0.25, range(24, 48), lowest="C4", pan=0.5),
        Part(harp, "0 2 3 4 3 2", 0.3, lowest="D3", pan=-0.4),
        Part(strings, "012 - - - - -", 0.14, pan=0.4),
        Part(bass, "0 - 0 3 - 2", 0.55, lowest="Bb1"),
        Part(None, "K . x T . x", 0.65, range(24)),
        Part(None, "K x x S x K | K x x S x x | K x x S x K | K x x S T T", 0.7, range(24, 48)),
    ),
    reverb=0.45,
)

# The queen twists the theme, with an E flat where it had an E.
FURY = """
    D5 - . A4 D5 Eb5 F5 -   | D5 - . A4 D5 F5 A5 -  | G5 - - F5 Eb5 - Bb4 -   | D5 - - - A4 - . .
    D5 - . A4 D5 Eb5 F5 -   | Bb5 - A5 Bb5 F5 - D5 -| G5 - Bb5 - G5 F5 Eb5 -  | E5 - C#5 - E5 - A5 -
"""
DEFIANCE = """
    Bb5 - - - - - A5 G5     | A5 - - - F5 - D5 -    | G5 - - - - - F5 Eb5     | F5 - - - D5 - A4 -
    Bb4 - D5 - F5 - Bb5 -   | C5 - E5 - G5 - C6 -   | C#6 - - - A5 - E5 -     | A5 G5 E5 C#5 A4 - . .
"""
QUEEN = Score(
    steps_a_minute=312,
    steps_a_bar=8,
    chords="Dm Dm Eb Dm Dm Bb Eb A   " * 2 + "Gm Dm Eb Dm Bb C A A   " * 2,
    parts=(
        Part(reed, FURY, 0.55, range(16)),
        Part(organ, DEFIANCE, 0.58, range(16, 32)),
        Part(music_box, DEFIANCE, 0.3, range(24, 32), pan=0.4),
        Part(organ, "012 - . 012 - . 012 .", 0.13, range(8, 32), lowest="A3", pan=0.4),
        Part(harp, "3 2 4 2 5 2 4 2", 0.27, lowest="D3", pan=-0.4),
        Part(bass, "0 0 3 0 0 3 0 2", 0.65, lowest="A1"),
        Part(None, "K x S K K x S x | K x S K K x S x | K x S K K x S x | K x S K T T S S", 0.85),
    ),
    reverb=0.25,
    loudness=0.095,
)

# The lullaby again, at last in D major.
MORNING = """
    D5 - - - A4 -     | D5 - E5 - F#5 -   | G5 - - F#5 G5 -   | B5 - - - - -
    A5 - - - F#5 -    | D5 - F#5 - B5 -   | G5 - - F#5 G5 -   | E5 - - - - -
    D5 - - - A4 -     | D5 - F#5 - A5 -   | D6 - - C#6 B5 -   | G5 - - - B5 -
    A5 - - F#5 D5 -   | E5 - - - C#5 -    | D5 - - - - -      | . . . . . .
"""
DAWN = Score(
    steps_a_minute=208,
    steps_a_bar=6,
    chords="D D G G D Bm Em A   D D G Em D A D D",
    parts=(
        Part(flute, MORNING, 0.6),
        Part(music_box, ". . 3 . 4 5", 0.25, lowest="A3", pan=0.5),
        Part(harp, "0 2 3 4 3 2", 0.4, lowest="D3", pan=-0.4),
        Part(strings, "012 - - - - -", 0.16, pan=0.3),
        Part(bass, "0 - - - 2 -", 0.45, lowest="B1"),
        Part(None, "K . x . x .", 0.4, range(8, 16)),
    ),
    reverb=0.45,
)

# The theme falls where it used to rise.
LAMENT = """
    D5 - - - A4 -     | Bb4 - - A4 G4 -   | A4 - - - F4 -     | E4 - - - - -
    F4 - Bb4 - D5 -   | D5 - - C5 Bb4 -   | A4 - - - C#5 -    | D5 - - - - -
"""
DEFEAT = Score(
    steps_a_minute=132,
    steps_a_bar=6,
    chords="Dm Gm Dm A Bb Gm A Dm",
    parts=(
        Part(music_box, LAMENT, 1),
        Part(harp, "0 . 2 . 4 .", 0.3, lowest="G2", pan=-0.3),
        Part(strings, "012 - - - - -", 0.14, lowest="D3", pan=0.3),
        Part(bass, "0 - - - - -", 0.3, lowest="Bb1"),
    ),
    reverb=0.55,
    loudness=0.06,
)

SCORES = {"title": TITLE, "moor": MOOR, "abbey": ABBEY, "queen": QUEEN, "dawn": DAWN, "defeat": DEFEAT}
