"""Worked values follow Godot's rules for Control and its containers."""

import math
import random
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
import pytest
from ui_kit import at, frame_texture, rect, screen

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.world import store_of


def boxes(world, parent, *controls):
    return [world.spawn(ui.Control(**each), parent=parent) for each in controls]


def rects(world, entities):
    return [rect(world, each) for each in entities]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"offsets": (10, 20, 50, 80)}, (10, 20, 40, 60)),
        ({"anchors": (0, 0, 1, 1), "offsets": (8, 8, -8, -8)}, (8, 8, 384, 284)),
        ({"anchors": (0.25, 1, 0.75, 1), "offsets": (0, -40, 0, 0)}, (100, 260, 200, 40)),
        ({"anchor": mf.Anchor.CENTER, "min_size": (101, 50)}, (149.5, 125, 101, 50)),
        ({"anchor": mf.Anchor.BOTTOM_RIGHT, "offsets": (-8, -4), "min_size": (100, 50)}, (292, 246, 100, 50)),
        ({"anchors": 1, "min_size": 10}, (400, 300, 10, 10)),
        ({"offsets": (10, 10, 30, 30), "min_size": 50, "grow": mf.Anchor.TOP_RIGHT}, (-20, 10, 50, 50)),
        ({"offsets": (50, 50, 20, 20)}, (50, 50, 0, 0)),
        ({"anchors": (1, 1, 0, 0), "min_size": -5}, (400, 300, 0, 0)),
    ],
)
def test_anchors_and_offsets(fields, expected):
    world, layer = screen()
    assert rect(world, world.spawn(ui.Control(**fields), parent=layer)) == expected


def test_a_row_shares_its_spare_width_by_stretch():
    world, layer = screen()
    row = world.spawn(ui.Row(gap=10), at(0, 0, 320, 40), parent=layer)
    children = boxes(world, row, {"min_size": 60}, {"expand_x": True}, {"expand_x": True, "stretch": 2, "min_size": 30})
    assert rects(world, children) == [(0, 0, 60, 60), (70, 0, 80, 60), (160, 0, 160, 60)]
    world.get(children[1], ui.Control).min_size = 200  # more than its share, so it keeps that
    assert rects(world, children) == [(0, 0, 60, 200), (70, 0, 200, 200), (280, 0, 40, 200)]


def test_spare_pixels_go_to_whole_children():
    world, layer = screen()
    column = world.spawn(ui.Column(gap=0), at(0, 0, 10, 101), parent=layer)
    children = boxes(world, column, *[{"expand_y": True}] * 3)
    assert rects(world, children) == [(0, 0, 10, 33), (0, 33, 10, 34), (0, 67, 10, 34)]


def test_fit_and_alignment():
    world, layer = screen()
    row = world.spawn(ui.Row(gap=0, align=mf.Align.CENTER), at(0, 0, 101, 45), parent=layer)
    children = boxes(world, row, *({"min_size": 10, "fit_y": fit} for fit in ui.Fit))
    assert rects(world, children) == [(30, 0, 10, 45), (40, 0, 10, 10), (50, 17, 10, 10), (60, 35, 10, 10)]


def test_a_grids_expanding_columns_are_equal_and_hidden_children_take_no_cell():
    world, layer = screen()
    grid = world.spawn(ui.Grid(3, gap=(5, 2)), at(0, 0, 210, 0), parent=layer)
    wide = {"expand_x": True, "min_size": (10, 8)}
    hidden, *cells = boxes(world, grid, {"min_size": 99}, {"min_size": (40, 20)}, wide, wide, {"min_size": (50, 7)})
    world.get(hidden, mf.CanvasItem).visible = False
    assert rects(world, cells) == [(0, 0, 50, 20), (55, 0, 75, 20), (135, 0, 75, 20), (0, 22, 50, 7)]
    assert rect(world, grid) == (0, 0, 210, 29)


def test_margins_panels_and_centring_nest_or_share_an_entity():
    world, layer = screen()
    panel = world.spawn(ui.Panel(ui.Style(padding=(1, 2, 3, 4))), ui.Margin((10, 20)), parent=layer)
    center = world.spawn(ui.Center(), ui.Control(min_size=(51, 30)), parent=panel)
    (inner,) = boxes(world, center, {"min_size": 10})
    assert rects(world, [panel, center, inner]) == [(0, 0, 75, 76), (11, 22, 51, 30), (20, 10, 10, 10)]
    assert world.global_position(inner).tolist() == [31, 32]


def test_a_panel_that_does_not_arrange_leaves_children_to_their_anchors():
    world, layer = screen()
    panel = world.spawn(ui.Panel(arranges=False), at(0, 0, 100, 60), parent=layer)
    (child,) = boxes(world, panel, {"anchor": mf.Anchor.BOTTOM_RIGHT, "min_size": 10})
    assert rect(world, child) == (90, 50, 10, 10)


def test_a_scroll_moves_its_child_no_further_than_its_end():
    world, layer = screen()
    scroll = world.spawn(ui.Scroll(offset=(7, 30)), at(0, 0, 110, 100), parent=layer)
    (content,) = boxes(world, scroll, {"min_size": (20, 250)})
    assert rect(world, content) == (0, -30, 100, 250)
    world.get(scroll, ui.Scroll).offset = 0, 1e9
    assert rect(world, content) == (0, -150, 100, 250)
    assert world.get(scroll, mf.Clip).rect.tolist() == [0, 0, 110, 100]


def test_tabs_show_one_page_and_keep_the_size_of_the_largest():
    world, layer = screen()
    tabs = world.spawn(ui.Tabs(["A"]), parent=layer)
    pages = boxes(world, tabs, {"min_size": (200, 10)}, {"min_size": (10, 90)})
    size = rect(world, tabs)
    world.get(tabs, ui.Tabs).current = 7
    assert rect(world, tabs) == size
    assert rect(world, pages[1])[2:] == (200, 90)
    for _ in range(2):
        assert world.get(pages, mf.CanvasItem).visible.tolist() == [False, True]
        world.get(pages[0], mf.CanvasItem).visible = True
        world.step()


def test_wrapped_text_gets_its_height_in_the_same_tick_as_its_width():
    world, layer = screen()
    text = "the quick brown fox jumps over the lazy dog"
    column = world.spawn(ui.Column(gap=0), ui.Control(anchors=(0, 0, 1, 0)), parent=layer)
    world.spawn(ui.Label(text, wrap=True), parent=column)
    (below,) = boxes(world, column, {})
    heights = set()
    for width in (400, 120, 70):
        world.viewport.window_size = width, 300
        world.step()
        heights.add(height := round(mf.Font().measure(text, 16, width=width)[1]))
        assert world.global_position(below)[1] == height
    assert len(heights) == 3


def test_a_typewriter_keeps_its_labels_size():
    world, layer = screen()
    label = world.spawn(ui.Label("Once upon a time"), parent=layer)
    whole = rect(world, label)
    world.get(label, ui.Label).visible_characters = 3
    assert rect(world, label) == whole


def test_it_follows_the_content_scale():
    world, layer = screen((1280, 720))
    corner = world.spawn(ui.Control(anchor=mf.Anchor.BOTTOM_RIGHT, min_size=10), parent=layer)
    world.viewport.content_scale = mf.ContentScale((320, 180), aspect=mf.ScaleAspect.EXPAND)
    assert world.ui.rect(corner) == (310, 170, 10, 10)
    world.viewport.window_size = 1440, 720
    assert world.ui.rect(corner) == (350, 170, 10, 10)


def test_a_health_bar_is_anchored_to_its_enemy():
    world, layer = screen()
    enemy = world.spawn(mf.Position((100, 50)))
    place = ui.Control(anchor=mf.Anchor.BOTTOM_CENTER, offsets=(0, -12), min_size=(20, 3))
    bar = world.spawn(ui.ProgressBar(1), place, parent=enemy)
    world.spawn(mf.Camera(zoom=2, follow=enemy))
    world.step()
    assert world.global_position(bar).tolist() == [90, 35]
    assert world.ui.rect(bar) == (180, 120, 40, 6)
    world.set_parent(bar, layer)
    assert world.ui.rect(bar) == (190, 285, 20, 3)


def test_what_a_game_adds_to_a_position_stays():
    world, layer = screen()
    control = world.spawn(ui.Control(anchor=mf.Anchor.TOP_RIGHT, min_size=10), mf.Position((-3, 5)), parent=layer)
    assert world.ui.rect(control)[:2] == (387, 5)
    world.add(control, ui.Control(anchor=mf.Anchor.BOTTOM_LEFT, min_size=10))
    assert world.ui.rect(control)[:2] == (-3, 295)


def test_a_control_scales_and_turns_about_its_pivot():
    world, layer = screen()
    control = world.spawn(at(100, 100, 40, 20, pivot=(0.5, 0.5)), mf.Scale(2), parent=layer)
    assert world.ui.rect(control) == (80, 90, 80, 40)
    world.add(control, mf.Rotation(math.pi / 2))
    assert world.ui.rect(control) == pytest.approx((100, 70, 40, 80))


def test_tweens_and_queries_move_controls():
    world, layer = screen()
    control = world.spawn(at(0, 0, 10, 10), parent=layer)
    world.tween(control, ui.Control, "offsets", (60, 0, 90, 10), 1)
    world.step(30)
    assert world.get(control, ui.Rect).size.tolist() == pytest.approx([20, 10])
    assert world.global_position(control).tolist() == [30, 0]
    for (own,) in world.query(ui.Control):
        own.min_size[:] = 50
    assert rect(world, control)[2:] == (50, 50)


def test_changing_one_label_lays_out_only_what_it_affects():
    world, layer = screen()
    column = world.spawn(ui.Column(), ui.Control(min_size=300), parent=layer)
    rows = world.spawn_batch(100, ui.Row(), parent=column)
    labels = world.spawn_batch(500, ui.Label("10"), parent=np.repeat(rows, 5))
    layout = store_of(world).service(Layout)

    def visits():
        before = layout.visits
        world.step()
        return layout.visits - before

    assert visits() > 2000
    world.spawn(mf.Sprite(frame_texture()), parent=world.spawn(mf.Position()))
    assert visits() == 0
    world.get(labels[250], ui.Label).text = "11"
    assert visits() == 2  # it is measured along each axis, and is as large as it was
    world.get(labels[250], ui.Label).text = "1000"
    assert visits() < 120  # the widths in its row and its column, and nothing in the other rows


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [(ui.Control, "offsets", math.nan), (ui.Grid, "columns", 0), (ui.Control, "fit_x", 9), (ui.Grid, "gap", math.inf)],
)
def test_a_bad_value_in_a_raw_column_is_named_and_loses_no_other_change(kind, name, value):
    world, layer = screen()
    label = world.spawn(ui.Label("a"), parent=layer)
    world.spawn(ui.Control(), parent=world.spawn(ui.Grid(), parent=layer))
    world.step()
    world.get(label, ui.Control).min_size = 77
    for own, _ in world.query(kind, ui.Grid) if kind is not ui.Grid else world.query(kind, ui.Rect):
        column = getattr(own, name)
        good = column.copy()
        column[:] = value
    with pytest.raises(ValueError, match=f"{kind.__name__}.{name}"):
        world.step()
    column[:] = good
    assert rect(world, label)[2:] == (77, 77)


def test_mistakes_are_explained():
    world, layer = screen()
    with pytest.raises(ValueError, match="both Button and Label; put one on a child"):
        world.spawn(ui.Button(), ui.Label())
    with pytest.raises(TypeError, match="both anchor and anchors"):
        ui.Control(anchor=mf.Anchor.CENTER, anchors=0)
    with pytest.raises(TypeError, match=r"an item of OptionList\.items is 3"):
        ui.OptionList(["a", 3])
    with pytest.raises(mf.MissingComponentError, match="has no Control"):
        world.ui.rect(layer)


def test_a_deep_tree_needs_no_recursion():
    world, inner = screen()
    for _ in range(1100):
        inner = world.spawn(ui.Margin(1), parent=inner)
    assert world.ui.rect(inner) == (1099, 1099, 2, 2)


# A plain model, which lays a whole tree out afresh, in exact numbers.


@dataclass(eq=False)
class Model:
    entity: int
    kind: str = "free"
    gap: int = 0
    columns: int = 1
    visible: bool = True
    control: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    def lines(self, axis):
        """The groups of children that lie one after another along an axis."""
        shown = [child for child in self.children if child.visible]
        if self.kind == "grid":
            cells = [(divmod(place, self.columns)[1 - axis], child) for place, child in enumerate(shown)]
            return [[child for at, child in cells if at == line] for line in sorted({at for at, _ in cells})]
        return [[child] for child in shown] if self.kind == ("row", "column")[axis] else [shown] * bool(shown)

    def minimum(self, axis):
        lengths = [max(child.minimum(axis) for child in line) for line in self.lines(axis)]
        content = sum(lengths) + self.gap * (2 if self.kind == "margin" else max(len(lengths) - 1, 0))
        return max(0 if self.kind == "free" else content, self.control["min_size"][axis], 0)

    def place_children(self, axis, length, found):
        for child, start, size in self.free(axis, length) if self.kind == "free" else self.contained(axis, length):
            found[child.entity, axis] = float(start), float(size)
            child.place_children(axis, size, found)

    def free(self, axis, length):
        for child in self.children:
            own = child.control
            start, end = (Fraction(own["anchors"][side]) * length + own["offsets"][side] for side in (axis, axis + 2))
            lacking = max(child.minimum(axis) - (end - start), 0)
            yield child, start - lacking * Fraction(divmod(own["grow"], 3)[1 - axis], 2), end - start + lacking

    def contained(self, axis, length):
        lines = self.lines(axis)
        start = self.gap * (self.kind == "margin")
        is_in_line = self.kind in ("grid", ("row", "column")[axis])
        rooms = self.rooms(axis, length) if is_in_line else [length - 2 * start]
        for line, room in zip(lines, rooms, strict=False):
            for child in line:
                fit = ui.Fit.CENTER if self.kind == "center" else child.control["fit_" + "xy"[axis]]
                spare = room - child.minimum(axis)
                shift = {ui.Fit.CENTER: spare // 2, ui.Fit.END: spare}.get(fit, 0)
                yield child, start + shift, room if fit == ui.Fit.FILL else child.minimum(axis)
            start += room + self.gap

    def rooms(self, axis, length):
        lines = self.lines(axis)
        rooms = [max(child.minimum(axis) for child in line) for line in lines]
        ratios = {
            at: 1 if self.kind == "grid" else line[0].control["stretch"]
            for at, line in enumerate(lines)
            if any(child.control["expand_" + "xy"[axis]] for child in line)
        }
        while ratios:
            spare = length - self.gap * (len(lines) - 1) - sum(r for at, r in enumerate(rooms) if at not in ratios)
            shares = {at: Fraction(spare) * ratio / sum(ratios.values()) for at, ratio in ratios.items()}
            if starved := [at for at in ratios if shares[at] < rooms[at]]:
                del ratios[starved[0]]
                continue
            edges = [math.floor(sum(list(shares.values())[:count])) for count in range(len(shares))] + [spare]
            for place, line in enumerate(ratios):
                rooms[line] = edges[place + 1] - edges[place]
            break
        return rooms


def random_control(dice):
    return {
        "anchors": [dice.choice((0, 0, 0.5, 1)) for _ in range(4)],
        "offsets": [dice.randint(-30, 90) for _ in range(4)],
        "grow": dice.randrange(9),
        "min_size": [dice.randint(-5, 40) for _ in range(2)],
        "fit_x": dice.choice((0, 0, 1, 2, 3)),
        "fit_y": dice.choice((0, 0, 1, 2, 3)),
        "expand_x": dice.random() < 0.5,
        "expand_y": dice.random() < 0.5,
        "stretch": dice.randint(1, 3),
    }


def change_kind(world, model, dice):
    model.kind = dice.choice(("free", "row", "column", "grid", "center", "margin"))
    model.gap = 0 if model.kind == "center" else dice.randint(0, 6)
    model.columns = dice.randint(1, 3)
    world.remove(
        model.entity, *(k for k in (ui.Row, ui.Column, ui.Grid, ui.Center, ui.Margin) if world.has(model.entity, k))
    )
    kinds = {
        "row": ui.Row(gap=model.gap),
        "column": ui.Column(gap=model.gap),
        "grid": ui.Grid(model.columns, gap=model.gap),
        "center": ui.Center(),
        "margin": ui.Margin(model.gap),
    }
    if model.kind in kinds:
        world.add(model.entity, kinds[model.kind])


def branch(model):
    return [model, *(each for child in model.children for each in branch(child))]


def edit(world, root, dice):
    models = branch(root)
    model = dice.choice(models)
    parent = next((each for each in models if model in each.children), None)
    action = dice.choice(["spawn"] * 4 + ["control", "kind", "hide", "move", "despawn"]) if parent else "spawn"
    if action == "spawn":
        control = random_control(dice)
        model.children.append(Model(world.spawn(ui.Control(**control), parent=model.entity), control=control))
        change_kind(world, model.children[-1], dice)
    elif action == "control":
        name, value = dice.choice(list(random_control(dice).items()))
        model.control[name] = value
        setattr(world.get(model.entity, ui.Control), name, value)
    elif action == "kind":
        change_kind(world, model, dice)
    elif action == "hide":
        model.visible = world.get(model.entity, mf.CanvasItem).visible = not model.visible
    elif action == "move":
        parent.children.remove(model)
        target = dice.choice(branch(root))
        target.children.append(model)
        world.set_parent(model.entity, target.entity)
    else:
        parent.children.remove(model)
        world.despawn(model.entity)


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_agree_with_the_model_and_with_a_fresh_layout(seed):
    dice = random.Random(seed)
    world, layer = screen()
    root = Model(layer)
    for _ in range(30):
        for _ in range(dice.randint(1, 4)):
            edit(world, root, dice)
        if dice.random() < 0.2:
            world.viewport.window_size = dice.randint(50, 600), dice.randint(50, 600)
        world.step()
        expected = {}
        for axis in (0, 1):
            root.place_children(axis, world.viewport.window_size[axis], expected)
        for (entity, axis), span in expected.items():
            own = world.get(entity, ui.Rect)
            assert (own.position[axis], own.size[axis]) == span
            assert world.get(entity, mf.Position).xy[axis] == math.floor(span[0] + 0.5)
    fresh, _ = screen(world.viewport.window_size)
    fresh.restore(world.snapshot())
    assert fresh.state_hash() == world.state_hash()
