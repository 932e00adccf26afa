"""What the characters say, and the box that types it out."""

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos.nightfall import assets, menus, sounds
from mainframe_ecs.demos.nightfall.art.palette import FLAME, color

LETTERS_A_SECOND = 45
NAMES = {"keeper": "The keeper", "hero": "The lamplighter", "queen": "The moth queen"}
TALKS = {
    "welcome": (
        ("keeper", "Three days, and no morning. The [color=violet]moth queen[/color] has swallowed the dawn."),
        ("hero", "Then I will go and ask for it back."),
        ("keeper", "She nests in the abbey. Light the [color=gold]three braziers[/color], and its gate will open."),
        (
            "keeper",
            "Gather the [color=cyan]dew[/color] to feed your flame, and dash when they close in. And take this.",
        ),
    ),
    "advice": (
        (
            "keeper",
            "Nothing can touch you while you [color=gold]dash[/color]. And a hound leaps where you [i]were[/i].",
        ),
        ("keeper", "You have hands for four weapons, no more. Choose them well."),
    ),
    "farewell": (("keeper", "The gate is open. Do not linger, for the moor only gets hungrier."),),
    "abbey": (("hero", "The great beacon. It will be slow to catch, and every moth for miles will see it."),),
    "queen": (
        ("queen", "Such a [color=gold]bright[/color] little thing. I had thought that I had eaten them all."),
        ("hero", "You have something of ours."),
    ),
    "dawn": (("hero", "There you are. Good morning."),),
}


class Speech(mf.Component):
    talk: str
    line: int = 0


def say(world: mf.World, talk: str, line: int = 0) -> None:
    """Open the box at one line of a talk. The whole box is a button, so a key, a gamepad or a click goes on."""
    speaker, text = TALKS[talk][line]
    foot = ui.Control(anchor=mf.Anchor.BOTTOM_CENTER, offsets=(0, -14), min_size=(440, 70))
    box = world.spawn(Speech(talk, line), ui.Popup(modal=True, cancellable=False), ui.Panel(), foot, name="Speech")
    world.ui.focus = world.spawn(ui.Button(flat=True), parent=box, name="Next")
    row = world.spawn(ui.Row(gap=10), ui.Margin(6), parent=box)
    world.spawn(assets.picture("portraits", speaker), ui.Control(fit_y=ui.Fit.CENTER), parent=row)
    column = world.spawn(ui.Column(gap=1), ui.Control(expand_x=True), parent=row)
    world.spawn(ui.Label(NAMES[speaker], weight=700, color=color(FLAME)), parent=column)
    words = world.spawn(ui.Label(text, wrap=True, markup=True, visible_characters=0), parent=column, name="Words")
    count = world.ui.character_count(words)
    world.tween(words, ui.Label, "visible_characters", count, count / LETTERS_A_SECOND, when_paused=True)


def go_on(world: mf.World) -> None:
    """The first press shows the whole line, and the second goes to the next."""
    words = world.find("Words")
    if world.is_tweening(words):
        world.stop_tweens(words)
        world.get(words, ui.Label).visible_characters = -1
        return
    speech = world.get(world.find("Speech"), Speech)
    talk = speech.talk
    line = speech.line + 1
    menus.close(world, "Speech")
    if line < len(TALKS[talk]):
        say(world, talk, line)


def murmur(world: mf.World, dt: float) -> None:
    if world.count(Speech) and world.is_tweening(world.find("Words")):
        world.audio.play(sounds.effect("letter"))
