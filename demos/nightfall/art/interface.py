"""The look of the menus and the HUD."""

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art.palette import DEW, DUSK, FLAME, MOON, NIGHT, color
from mainframe_ecs.demos.nightfall.art.sheets import disc, flipbooks
from mainframe_ecs.demos.paint import blank


def theme() -> mf.ui.Theme:
    return mf.ui.Theme(
        font_size=11, text=color(MOON), accent=color(FLAME), surface=color(DUSK), background=color(NIGHT)
    )


def icons() -> mf.SpriteFrames:
    """One frame of 16 by 16 pixels for each upgrade."""
    weapons = ("darts", "fireflies", "bell", "oil", "sickle", "sparkler")
    charms = ("might", "haste", "reach", "boots", "lodestone", "vigour", "supper")
    return flipbooks({name: disc(16, 16, FLAME if name in weapons else DEW) for name in (*weapons, *charms)})


def portraits() -> mf.SpriteFrames:
    """One frame of 40 by 40 pixels for each who speaks."""
    return flipbooks({name: disc(40, 40, MOON) for name in ("keeper", "hero", "queen")})


def title() -> mf.Texture:
    """The title's backdrop: the moon over the moor and the abbey. The name and the menu cover its middle third."""
    return mf.Texture.from_array(blank(640, 360, DUSK))
