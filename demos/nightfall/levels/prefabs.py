"""The things that levels are furnished with."""

from collections.abc import Mapping

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos.nightfall.areas import Brazier, Keeper
from mainframe_ecs.demos.nightfall.art.palette import BLOOD, DEW, EMBER, FLAME, NIGHT, VENOM, color
from mainframe_ecs.demos.nightfall.hero import Hero
from mainframe_ecs.demos.nightfall.state import Z_LIGHT, Z_NUMBERS, Z_SHOTS


def prefabs(sheets: Mapping[str, mf.SpriteFrames]) -> dict[str, mf.Scene]:
    light = mf.Material(blend=mf.BlendMode.ADD)

    def sprite(sheet: str, animation: str, *, stands: bool = False) -> mf.AnimatedSprite:
        """One that stands has its origin at its foot, which is what it is sorted by."""
        _, height = sheets[sheet].get_animation(animation).frames[0].size
        offset = (0, 3 - height / 2 if stands else 0)
        return mf.AnimatedSprite(sheets[sheet], animation=animation, autoplay=animation, offset=offset)

    def glow(rgb: int, scale: float, *, visible: bool = True) -> mf.Scene:
        item = mf.CanvasItem(visible=visible, modulate=color(rgb), material=light, z_index=Z_LIGHT, z_as_relative=False)
        return mf.Scene("Glow", [sprite("effects", "glow"), mf.Scale(scale), item])

    def bar(name: str, rgb: int, value: float, top: float) -> mf.Scene:
        place = ui.Control(offsets=(-10, top, 10, top + 3)), mf.CanvasItem(z_index=Z_NUMBERS, z_as_relative=False)
        return mf.Scene(name, [ui.ProgressBar(value, color=color(rgb)), *place])

    def prop(animation: str, *children: mf.Scene) -> mf.Scene:
        return mf.Scene(animation.title().replace("_", ""), [sprite("props", animation, stands=True)], list(children))

    body = (
        mf.CharacterBody(motion_mode=mf.MotionMode.FLOATING, wall_min_slide_angle=0),
        mf.Collider(mf.Circle(5), layer=2),
    )
    pointer = mf.CanvasItem(visible=False, modulate=color(FLAME), z_index=Z_NUMBERS)
    arrow = mf.Scene("Arrow", [sprite("effects", "arrow"), mf.Rotation(), pointer])
    runes = mf.CanvasItem(visible=False, self_modulate=color(FLAME), z_index=Z_LIGHT)
    circle = mf.Scene("Circle", [sprite("effects", "circle"), runes], [bar("Progress", FLAME, 0, -36)])
    words = mf.Text(size=9, weight=600, align=mf.Align.CENTER, outline_size=1, outline_color=color(NIGHT))
    prompt = mf.Scene("Prompt", [words, mf.Position((0, -34)), mf.CanvasItem(z_index=Z_NUMBERS)])
    return {
        "hero": mf.Scene(
            "Hero",
            [Hero(), sprite("hero", "idle"), *body],
            [glow(EMBER, 1.5), bar("Health", BLOOD, 1, 13), bar("Dash", FLAME, 1, 16), arrow],
        ),
        "keeper": mf.Scene("Keeper", [Keeper(), sprite("keeper", "idle", stands=True)], [glow(EMBER, 0.6), prompt]),
        "queen": mf.Scene(
            "Queen", [sprite("queen", "fly"), mf.CanvasItem(visible=False, z_index=Z_SHOTS)], [glow(VENOM, 1)]
        ),
        "brazier": mf.Scene(
            "Brazier", [Brazier(), sprite("props", "brazier", stands=True)], [circle, glow(EMBER, 1.5, visible=False)]
        ),
        "gate": prop("gate", glow(DEW, 1.2, visible=False)),
        "beacon": prop("beacon", glow(FLAME, 2.5, visible=False)),
        "candles": prop("candles", glow(EMBER, 0.4)),
        "standing_stone": prop("standing_stone"),
        "grave": prop("grave"),
        "tent": prop("tent"),
    }
