"""The look of the menus and the HUD."""

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art import emblems, faces, lettering
from mainframe_ecs.demos.nightfall.art.brushes import grids, outlined
from mainframe_ecs.demos.nightfall.art.palette import DUSK, EMBER, FLAME, MOON, NIGHT, STONE, color
from mainframe_ecs.demos.nightfall.art.sheets import flipbooks
from mainframe_ecs.demos.nightfall.art.vista import vista
from mainframe_ecs.demos.paint import sheet

# Nine-slices: a panel, a button, a button under the pointer, a pressed one, and the frame round what has the focus.
BOXES = grids("""
    .#########.  ..#######..  ..#######..  ...........  .yYy...yYy.
    #yytBBBtyy#  .#3333333#.  .#mmmmmmm#.  ..#######..  yYyoooooyYy
    #y#######y#  #311111112#  #muuuuuuuv#  .#6666666#.  Yy.......yY
    #t#66666#t#  #211111112#  #vuuuuuuuv#  #261111162#  yo.......oy
    #B#66666#B#  #211111112#  #vuuuuuuuv#  #211111112#  .o.......o.
    #B#66666#B#  #211111112#  #vuuuuuuuv#  #211111112#  .o.......o.
    #B#66666#B#  #211111112#  #vuuuuuuuv#  #211111112#  .o.......o.
    #t#66666#t#  #211111112#  #vuuuuuuuv#  #211111112#  yo.......oy
    #y#######y#  #266666662#  #v1111111v#  #211111112#  Yy.......yY
    #yytBBBtyy#  .#2222222#.  .#vvvvvvv#.  .#2222222#.  yYyoooooyYy
    .#########.  ..#######..  ..#######..  ..#######..  .yYy...yYy.
""")


def theme() -> mf.ui.Theme:
    texture = sheet([BOXES])

    def box(index: int, padding: tuple[int, int] | None = None, text: int | None = None) -> mf.ui.Style:
        text_color = None if text is None else color(text)
        region = (11 * index, 0, 11, 11)
        return mf.ui.Style(texture=texture, region=region, margins=4, padding=padding, text_color=text_color)

    styles = {
        "panel": box(0, (10, 8)),
        "popup": box(0, (5, 5)),
        "button": box(1, (9, 4)),
        "button:hover": box(2),
        "button:focus": box(2, text=FLAME),
        "button:pressed": box(3, text=FLAME),
        "focus": box(4),
        "progress": mf.ui.Style(fill=color(STONE), border=color(NIGHT), border_width=1),
        "slider_handle": mf.ui.Style(fill=color(FLAME), border=color(NIGHT), border_width=1, padding=(3, 5)),
        "shade": mf.ui.Style(fill=color(NIGHT, 0.35)),
    }
    return mf.ui.Theme(
        font_size=11,
        text=color(MOON),
        accent=color(EMBER),
        surface=color(DUSK),
        background=color(NIGHT),
        radius=0,
        styles=styles,
    )


def icons() -> mf.SpriteFrames:
    """One frame of 16 by 16 pixels for each upgrade."""
    pictures = {
        "darts": emblems.DARTS,
        "fireflies": emblems.FIREFLIES,
        "bell": emblems.BELL,
        "oil": emblems.OIL,
        "sickle": emblems.SICKLE,
        "sparkler": emblems.SPARKLER,
        "might": emblems.MIGHT,
        "haste": emblems.HASTE,
        "reach": emblems.REACH,
        "boots": emblems.BOOTS,
        "lodestone": emblems.LODESTONE,
        "vigour": emblems.VIGOUR,
        "supper": emblems.SUPPER,
    }
    return flipbooks({name: [outlined(picture)] for name, picture in pictures.items()})


def portraits() -> mf.SpriteFrames:
    """One frame of 40 by 40 pixels for each who speaks."""
    return flipbooks({"keeper": [faces.keeper()], "hero": [faces.hero()], "queen": [faces.queen()]})


def logo() -> mf.Texture:
    return mf.Texture.from_array(lettering.logo())


def title() -> mf.Texture:
    """The title's backdrop: the moon over the moor and the abbey. The name and the menu cover its middle third."""
    return mf.Texture.from_array(vista())
