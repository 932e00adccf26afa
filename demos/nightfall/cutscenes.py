"""The cutscenes, as keyframes. Unlike a script, an animation is saved, so a game can be left in the middle of one.

A line of dialogue pauses the world, and with it the animation, until the player has read it.
"""

from typing import Any

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art.palette import FLAME, NIGHT, color
from mainframe_ecs.demos.nightfall.state import Run


def spawn_stage(world: mf.World) -> None:
    """The stage plays the cutscenes. Their tracks lead from it to the area and to the curtain."""
    scenes = {"gate": gate(), "travel": travel(), "queen": queen(), "dawn": dawn(), "defeat": defeat()}
    stage = world.spawn(mf.AnimationPlayer(mf.AnimationLibrary(scenes)), name="Stage")
    cloth = mf.ui.ColorRect(), mf.ui.Control(anchors=(0, 0, 1, 1)), mf.CanvasItem(visible=False)
    world.spawn(mf.CanvasLayer(layer=2), *cloth, parent=stage, name="Curtain")


def play(world: mf.World, name: str) -> None:
    world.resources[Run].in_cutscene = True
    world.get(world.find("Stage"), mf.AnimationPlayer).play(name)


def with_cues(cues: dict[float, Any]) -> mf.Animation:
    """Return an animation that gives some cues, by their times, and ends with the last. `story` acts on them."""
    animation = mf.Animation(max(cues))
    animation.add_event_track(cues.keys(), cues.values())
    return animation


def add_curtain(animation: mf.Animation, rgb: int, alphas: dict[float, float]) -> None:
    animation.add_track("Curtain", mf.ui.ColorRect, "color", alphas, [color(rgb, alpha) for alpha in alphas.values()])
    # A clear curtain would still cost a pass over the whole picture.
    animation.add_track(
        "Curtain", mf.CanvasItem, "visible", alphas, [True] * (len(alphas) - 1) + [alphas[max(alphas)] > 0]
    )


def gate() -> mf.Animation:
    scene = with_cues({0: "clear", 0.8: ("look", "Gate"), 2.4: ("boom", "gate"), 3.8: ("look", "Hero"), 5: "resume"})
    scene.add_track("Area/Gate", mf.AnimatedSprite, "animation", [2.4], ["gate_open"])
    scene.add_track("Area/Gate/Glow", mf.CanvasItem, "visible", [2.4], [True])
    return scene


def travel() -> mf.Animation:
    scene = with_cues({0.7: "enter_abbey", 1.6: ("say", "abbey"), 1.7: "resume", 1.8: "save"})
    add_curtain(scene, NIGHT, {0: 0, 0.6: 1, 0.8: 1, 1.5: 0})
    return scene


def queen() -> mf.Animation:
    scene = with_cues(
        {
            0: "clear",
            0.3: ("look", "Beacon"),
            1.5: ("boom", "kindle"),
            4.6: ("boom", "roar"),
            5.4: ("say", "queen"),
            5.5: ("look", "Hero"),
            6.4: "wake_queen",
            6.5: "resume",
            6.6: "save",
        }
    )
    scene.add_track("Area/Beacon/Glow", mf.CanvasItem, "visible", [1.5], [True])
    scene.add_track("Area/Queen", mf.CanvasItem, "visible", [2.2], [True])
    scene.add_track("Area/Queen", mf.AnimatedSprite, "offset.y", [2.2, 4.6], [-220, 0], ease=mf.Ease.OUT_CUBIC)
    add_curtain(scene, FLAME, {0: 0, 1.45: 0, 1.55: 0.6, 2.3: 0})
    return scene


def dawn() -> mf.Animation:
    scene = with_cues({0: "clear", 0.05: ("boom", "blast"), 4: ("say", "dawn"), 4.5: "end"})
    scene.add_track("Area", mf.CanvasItem, "modulate", [0.3, 3.5], [(1, 1, 1, 1), (2.4, 1.9, 1.35, 1)])
    add_curtain(scene, FLAME, {0: 0, 0.15: 0.9, 2.5: 0})
    return scene


def defeat() -> mf.Animation:
    scene = with_cues({0: ("boom", "hurt"), 2: "end"})
    add_curtain(scene, NIGHT, {0: 0, 2: 0.5})
    return scene
