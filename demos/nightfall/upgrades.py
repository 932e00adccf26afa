"""The choice that each level and each chest brings."""

from dataclasses import dataclass

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos.nightfall import assets, hud, menus, pickups, sounds
from mainframe_ecs.demos.nightfall.art.palette import DEW, FLAME, color
from mainframe_ecs.demos.nightfall.state import Run
from mainframe_ecs.demos.nightfall.weapons import WEAPONS

WEAPON_SLOTS = 4  # of six weapons, so that each run is different
CARDS = 3
SUPPER = "supper"


@dataclass(frozen=True)
class Upgrade:
    title: str
    max_rank: int
    first: str
    later: str = ""  # what a further rank does, if that is not the same


UPGRADES = {
    "darts": Upgrade("Ember darts", 6, "They seek the nearest foe.", "One more dart, and they bite deeper."),
    "fireflies": Upgrade("Fireflies", 6, "They circle you, and burn what they touch.", "One more, and hotter."),
    "bell": Upgrade("Vesper bell", 6, "Its toll throws back all who are near.", "A wider, heavier toll."),
    "oil": Upgrade("Lamp oil", 6, "It leaves pools of fire under your foes.", "More fire, and hotter."),
    "sickle": Upgrade("Moon sickle", 6, "It cuts a path ahead, and comes back.", "More blades, and keener."),
    "sparkler": Upgrade("Sparkler", 6, "A few sparks now, and a storm in the end.", "Far more sparks."),
    "might": Upgrade("Bright wick", 6, "Weapons do 18% more damage."),
    "haste": Upgrade("Bellows", 5, "Weapons are ready 10% sooner."),
    "reach": Upgrade("Lens", 5, "Weapons reach 12% further."),
    "boots": Upgrade("Heather boots", 4, "You walk 10% faster."),
    "lodestone": Upgrade("Lodestone", 4, "Dew comes to you from further off."),
    "vigour": Upgrade("Wool cloak", 5, "25 more health, and wounds slowly mend."),
    SUPPER: Upgrade("Supper", 0, "Heal 50 now."),
}


class Card(mf.Component):
    upgrade: str


def deal(world: mf.World) -> list[str]:
    """Return the upgrades on offer. One is a weapon while any can be had, and the badly hurt are offered supper."""
    run = world.resources[Run]
    has_slot = sum(name in WEAPONS for name in run.ranks) < WEAPON_SLOTS
    deck = [
        name
        for name, upgrade in UPGRADES.items()
        if run.rank(name) < upgrade.max_rank and (has_slot or name in run.ranks or name not in WEAPONS)
    ]
    world.rng.shuffle(deck)
    weapon = [name for name in deck if name in WEAPONS][:1]
    hand = [*weapon, *(name for name in deck if name not in weapon)][:CARDS]
    if len(hand) < CARDS or run.health < 0.35 * run.max_health:
        hand[CARDS - 1 :] = [SUPPER]
    return hand


def offer_upgrades(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    if not run.choices_owed or run.in_cutscene or menus.any_open(world):
        return
    run.choices_owed -= 1
    menu = menus.open_menu(world, "Upgrades", "The flame grows", cancellable=False)
    row = world.spawn(ui.Row(gap=8), parent=menu)
    cards = [spawn_card(world, name, row) for name in deal(world)]
    world.ui.focus = cards[0]
    world.tween(menu, mf.CanvasItem, "modulate.a", 1, 0.35, ease=mf.Ease.OUT_CUBIC, when_paused=True)
    world.get(menu, mf.CanvasItem).modulate = 1, 1, 1, 0
    world.audio.play(sounds.effect("level_up"))


def spawn_card(world: mf.World, name: str, row: int) -> int:
    upgrade = UPGRADES[name]
    rank = world.resources[Run].rank(name)
    card = world.spawn(Card(name), ui.Button(), ui.Control(min_size=(132, 128)), parent=row)
    face = world.spawn(ui.Column(gap=3), ui.Margin(8), ui.Control(anchors=(0, 0, 1, 1)), parent=card)
    world.spawn(assets.picture("icons", name), ui.Control(min_size=(32, 32), fit_x=ui.Fit.CENTER), parent=face)
    world.spawn(ui.Label(upgrade.title, size=13, weight=700, align=mf.Align.CENTER), parent=face)
    kind = "New weapon" if name in WEAPONS and not rank else f"Rank {rank + 1} of {upgrade.max_rank}"
    tint = color(FLAME if name in WEAPONS else DEW)
    world.spawn(ui.Label("" if name == SUPPER else kind, size=9, color=tint, align=mf.Align.CENTER), parent=face)
    text = upgrade.later if rank and upgrade.later else upgrade.first
    world.spawn(ui.Label(text, size=10, wrap=True, align=mf.Align.CENTER), parent=face)
    return card


def take_card(world: mf.World, card: int) -> None:
    # The menu comes up in the thick of a fight. While it fades in, a press was more likely meant as a dash.
    if not world.is_tweening(world.find("Upgrades")):
        grant(world, world.get(card, Card).upgrade)
        menus.close(world, "Upgrades")


def grant(world: mf.World, name: str) -> None:
    run = world.resources[Run]
    if name == SUPPER:
        pickups.heal(world, 50)
        return
    run.ranks[name] = run.rank(name) + 1
    if name == "vigour":
        pickups.heal(world, 25)
    hud.show_upgrades(world)
