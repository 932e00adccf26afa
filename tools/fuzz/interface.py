"""The actions that reach controls: building them, editing them, and using them as a player would."""

import mainframe_ecs as mf
from fuzz import actions, arguments, drawing, kinds
from fuzz.game import REFUSED
from mainframe_ecs import ui

CONTAINERS = (ui.Row, ui.Column, ui.Grid, ui.Center, ui.Scroll, ui.Tabs, ui.Margin, ui.Panel, ui.Popup)
OPERATED = (ui.Button, ui.CheckBox, ui.Slider, ui.OptionList, ui.TextField)
KINDS = (*CONTAINERS, *OPERATED, *OPERATED, ui.Label, ui.Label, ui.ColorRect, ui.TextureRect, ui.ProgressBar)
KEYS = ("Enter", "Escape", "Tab", "Shift", "Control", "Backspace", "Delete", "Home", "End", "PageDown", "a", "v", "x")
KEYS += ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "MouseLeft", "MouseLeft", "MouseLeft", "GamepadA")


def style(game):
    dice = game.dice
    options = {"fill": dice.color(), "border_width": dice.length(), "radius": dice.length(), "padding": dice.size()}
    return game.call(ui.Style, None, **dict(dice.some(list(options.items()), 4)))


def theme(game):
    part = game.dice.choice(("button", "button:hover", "panel", "field", "slider_handle", "scroll_bar", "progress"))
    return game.call(ui.Theme, None, font_size=game.dice.length(), styles={part: style(game)})


def field_value(game, kind, name):
    dice = game.dice
    column = kind.dtype[name]
    if name in ("text", "placeholder", "tooltip", "group"):
        return arguments.words(game) + dice.choice(("", "", "[b]bold[/b]", "[color="))
    if name in ("items", "titles"):
        return [dice.name() for _ in range(dice.choice((0, 1, 3, 14)))]
    if name in ("theme", "style"):
        return theme(game) if name == "theme" else style(game)
    if name in ("texture", "icon"):
        return arguments.field_value(game, mf.Sprite, "texture")
    if name.startswith("focus_"):
        return game.entity(ui.Control)
    if name in ("offsets", "offset", "min_size", "sides", "size", "region"):
        return [dice.length() for _ in range(column.shape[0])] if column.shape else dice.length()
    if column.shape:
        return [dice.random() for _ in range(column.shape[0])]
    return None if name == "font" else {"b": dice.flag(), "f": dice.random()}.get(column.kind, dice.randint(0, 2))


def field_values(game, kind, most):
    return {name: field_value(game, kind, name) for name in game.dice.some(kinds.public_fields(kind), most)}


@actions.action(3)
def spawn_controls(game):
    dice = game.dice
    for _ in range(dice.randint(1, 3)):
        chosen = [ui.Control, *dice.sample(KINDS, 1 if dice.chance(0.8) else 2)]
        made = [game.call(kind, None, **field_values(game, kind, 3)) for kind in chosen]
        options = {"parent": game.entity(ui.Control if dice.chance(0.8) else None)} if dice.chance(0.7) else {}
        game.spawn(*[each for each in made if each is not REFUSED], **options)


@actions.action(2)
def edit_control(game):
    kind = actions.present_kind(game, (ui.Control, *KINDS))
    if kind is mf.Position:
        return
    if game.dice.chance(0.1):
        game.call(game.world, "remove", game.entity(kind), kind)
    else:
        game.call(game.world, "set", game.entity(kind), kind, **field_values(game, kind, 2))


@actions.action(3)
def use_controls(game):
    dice = game.dice
    controls = game.world.input
    if game.depth or not game.ids(ui.Control):
        return
    box = game.call(game.world.ui, "rect", game.entity(dice.choice((ui.Control, *OPERATED))))
    if box is not REFUSED:
        game.call(controls, "move_pointer", (box[0] + box[2] * dice.random(), box[1] + box[3] * dice.random()))
    for key in dice.choices(KEYS, k=3):
        controls.press_key(key)
        if dice.chance(0.3):
            controls.type_text(arguments.words(game))
            controls.turn_wheel(dice.offset())
        actions.step(game)
        if dice.chance(0.7):
            controls.release_all_keys()


@actions.action(1)
def call_interface(game):
    interface = game.world.ui
    control = game.entity(ui.Control)
    game.dice.choice(
        (
            lambda: game.assign(interface, "focus", control),
            lambda: game.assign(interface, "theme", theme(game)),
            lambda: game.call(interface, "scroll_to", control),
            lambda: game.call(interface, "character_count", game.entity(ui.Label)),
            lambda: game.call(interface, "dialog", arguments.words(game), ["Yes", "No"]),
        )
    )()


@actions.action(1)
def poison_control(game):
    actions.poison(game, (ui.Control, ui.Rect, *KINDS), (use_controls, drawing.prepare_frame, drawing.pick))
