"""Whatever walks or flies. A hit multiplies a sprite's colours by 6, so none of them should be pure black."""

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art.palette import EMBER, FLAME, MIST, MOON, STONE, VENOM
from mainframe_ecs.demos.nightfall.art.sheets import disc, flipbooks


def hero() -> mf.SpriteFrames:
    """The lamplighter, in a warm cloak and with a lantern on a pole. It must stand out in any crowd."""
    return flipbooks({name: disc(16, 20, FLAME) for name in ("idle", "run", "dash", "fallen")})


def keeper() -> mf.SpriteFrames:
    """The old keeper of the beacon, who gives advice."""
    return flipbooks({"idle": disc(16, 22, EMBER)})


def monsters() -> mf.SpriteFrames:
    """The horde. Thousands are in view at once, so their frames are small and have no spare margin."""
    return flipbooks(
        {
            "moth": disc(9, 8, MIST),  # most of the horde, so it is the quietest in colour
            "bat": disc(13, 9, STONE),  # crosses the view in flocks
            "shade": disc(12, 16, MIST),  # walks round walls
            "hound": disc(18, 12, MOON),  # stalks, crouches and pounces
            "hound_crouch": disc(18, 12, VENOM),  # the warning, which must be easy to see
            "wisp": disc(12, 14, VENOM),  # keeps its distance and shoots
            "cocoon": disc(16, 20, MOON),  # shuffles, and bursts into moths
            "brute": disc(28, 32, STONE),  # rare and tough
        }
    )


def queen() -> mf.SpriteFrames:
    """The moth queen, with the dawn glowing in her belly. She shows `cast` before each attack."""
    return flipbooks({name: disc(80, 60, MOON) for name in ("fly", "cast", "rage")})
