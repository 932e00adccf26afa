"""Whatever walks or flies. A hit multiplies a sprite's colours by 6, so none of them should be pure black."""

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art import horde, moth_queen, people
from mainframe_ecs.demos.nightfall.art.sheets import flipbooks, phases


def hero() -> mf.SpriteFrames:
    """The lamplighter, in a warm cloak and with a lantern on a pole. It must stand out in any crowd."""
    animations = {"idle": people.idle(), "run": people.run(), "dash": people.dash(), "fallen": people.fallen()}
    return flipbooks(animations, idle=4, run=10, dash=16)


def keeper() -> mf.SpriteFrames:
    """The old keeper of the beacon, who gives advice."""
    return flipbooks({"idle": people.keeper()}, idle=2)


def monsters() -> mf.SpriteFrames:
    """The horde. Thousands are in view at once, so their frames are small and have no spare margin."""
    animations = {
        "moth": horde.moth(),  # most of the horde, so it is the quietest in colour
        "bat": horde.bat(),  # crosses the view in flocks
        "shade": horde.shade(),  # walks round walls
        "hound": horde.hound(),  # stalks, crouches and pounces
        "hound_crouch": horde.hound_crouch(),  # the warning, which must be easy to see
        "wisp": [horde.wisp(phase) for phase in phases(6)],  # keeps its distance and shoots
        "cocoon": [horde.cocoon(lean) for lean in (0, 1, 2, 1, 0, -1, -2, -1)],  # shuffles, and bursts into moths
        "brute": [horde.brute(phase) for phase in phases(8)],  # rare and tough
    }
    return flipbooks(animations, moth=10, bat=12, shade=6, hound=11, hound_crouch=12)


def queen() -> mf.SpriteFrames:
    """The moth queen, with the dawn glowing in her belly. She shows `cast` before each attack."""
    beats = (1, 0.5, -0.4, -1, -0.5, 0.4)
    animations = {
        "fly": [moth_queen.queen(beat, "uvmML", "Lp#P") for beat in beats],
        "cast": [moth_queen.queen(1, "vmMLW", "PQWW"), moth_queen.queen(0.85, "pmMLQ", "QPQW")],
        "rage": [moth_queen.queen(beat, "xkppP", "yR#Y") for beat in beats],
    }
    return flipbooks(animations, fly=9, cast=12, rage=14)
