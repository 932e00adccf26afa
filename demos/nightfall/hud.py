"""The bars, the goal and the announcements that lie over the game."""

from dataclasses import dataclass

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos.nightfall import assets
from mainframe_ecs.demos.nightfall.art.palette import BLOOD, DEW, FLAME, MOON, NIGHT, VENOM, color
from mainframe_ecs.demos.nightfall.state import Run


@dataclass
class Hud:
    dew: int
    health: int
    upgrades: int
    tally: int
    goal: int
    boss: int
    banner: int
    hint: int


def label(text: str = "", *, size: float = 11, rgb: int = MOON, align: mf.Align = mf.Align.CENTER) -> ui.Label:
    """Return a label that can be read over any crowd."""
    return ui.Label(
        text, size=size, color=color(rgb), align=align, weight=600, outline_size=1.5, outline_color=color(NIGHT)
    )


def spawn_hud(world: mf.World) -> None:
    layer = world.spawn(mf.CanvasLayer(), name="Hud")

    def place(anchor: mf.Anchor, x: float, y: float, *parts: object, size: tuple[float, float] = (0, 0)) -> int:
        return world.spawn(ui.Control(anchor=anchor, offsets=(x, y), min_size=size), *parts, parent=layer)

    hidden = mf.CanvasItem(visible=False)
    world.resources[Hud] = Hud(
        dew=place(mf.Anchor.TOP_CENTER, 0, 3, ui.ProgressBar(color=color(DEW)), size=(628, 4)),
        health=place(mf.Anchor.TOP_LEFT, 6, 14, ui.ProgressBar(color=color(BLOOD)), size=(110, 8)),
        upgrades=place(mf.Anchor.TOP_LEFT, 6, 27, ui.Grid(5, gap=(2, 0))),
        tally=place(mf.Anchor.TOP_RIGHT, -7, 12, label(size=10, align=mf.Align.END)),
        goal=place(mf.Anchor.TOP_CENTER, 0, 12, label()),
        boss=place(mf.Anchor.TOP_CENTER, 0, 29, ui.ProgressBar(color=color(VENOM)), hidden, size=(260, 7)),
        banner=place(mf.Anchor.TOP_CENTER, 0, 70, label(size=20, rgb=FLAME), mf.CanvasItem(modulate=(1, 1, 1, 0))),
        hint=place(mf.Anchor.BOTTOM_CENTER, 0, -12, label()),
    )
    show_upgrades(world)


def show_upgrades(world: mf.World) -> None:
    grid = world.resources[Hud].upgrades
    world.despawn(world.children(grid))
    for name, rank in world.resources[Run].ranks.items():
        slot = world.spawn(ui.Control(min_size=(20, 20)), parent=grid)
        world.spawn(assets.picture("icons", name), parent=slot)
        world.spawn(label(str(rank), size=8), ui.Control(anchor=mf.Anchor.BOTTOM_RIGHT), parent=slot)


def show_status(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    hud = world.resources[Hud]
    world.get(hud.dew, ui.ProgressBar).value = min(run.dew / run.dew_needed, 1)
    for bar in (hud.health, world.find("Health", under=run.hero)):
        world.get(bar, ui.ProgressBar).value = run.health / run.max_health
    world.get(hud.tally, ui.Label).text = f"Level {run.level}\n{minutes(world.time)}"


def show_goal(world: mf.World, text: str, boss_health: float = 0) -> None:
    hud = world.resources[Hud]
    world.get(hud.goal, ui.Label).text = text
    world.get(hud.boss, mf.CanvasItem).visible = boss_health > 0
    world.get(hud.boss, ui.ProgressBar).value = boss_health


def announce(world: mf.World, text: str) -> None:
    banner = world.resources[Hud].banner
    world.get(banner, ui.Label).text = text
    world.get(banner, mf.CanvasItem).modulate = 1, 1, 1, 1
    world.tween(banner, mf.CanvasItem, "modulate.a", 0, 3, ease=mf.Ease.IN_EXPO)


def hint(world: mf.World, text: str) -> None:
    entity = world.resources[Hud].hint
    world.get(entity, ui.Label).text = text
    world.tween(entity, mf.CanvasItem, "modulate.a", 0, 1, delay=9)


def minutes(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"
