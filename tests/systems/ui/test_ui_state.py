"""Controls, and what the player is doing with them, save, hash, restore and replay."""

import random
import subprocess
import sys
from dataclasses import replace

import pytest
from ui_kit import at, form, frame_texture, heard, keys, middle, point_at, screen

import mainframe_ecs as mf
from mainframe_ecs import testing, ui

KEYS = ["MouseLeft"] * 3 + ["Enter", "Escape", "Tab", "Shift", "Backspace", "End"]
KEYS += ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]


def play(world, dice, ticks, each_tick=lambda: None):
    for _ in range(ticks):
        roll = dice.random()
        if roll < 0.25:
            world.input.move_pointer((dice.uniform(0, 400), dice.uniform(0, 220)))
        elif roll < 0.7:
            world.input.release_all_keys()
            world.input.press_key(dice.choice(KEYS))
        elif roll < 0.8:
            world.input.type_text(dice.choice(["a", "é ", "שלום"]))
        elif roll < 0.85:
            world.input.turn_wheel((0, dice.choice((-1, 1))))
        elif roll < 0.87:
            world.viewport.window_size = dice.randint(380, 420), 300
        world.step(1 if roll < 0.98 else 32)
        each_tick()


def built():
    world, layer = screen()
    form(world, layer)
    world.ui.theme = ui.Theme(accent=(1, 0.5, 0), styles={"button:hover": ui.Style(texture=frame_texture(), margins=3)})
    world.on(ui.Pressed, lambda event: event.entity % 2 and world.ui.dialog("Sure?", ["Yes", "No"]))
    return world


@pytest.mark.parametrize("seed", range(2))
def test_random_play_replays_whether_or_not_it_was_drawn(seed, tmp_path):
    world = built()
    log = heard(world)
    recording = world.input.record(check=True)
    renderer = mf.Renderer((333, 222))
    play(world, random.Random(seed), 150, lambda: world.tick % 25 or renderer.prepare(world))
    mf.save(recording, tmp_path / "run.mreplay")
    again = built()
    again_log = heard(again)
    again.input.replay(mf.load(tmp_path / "run.mreplay"))
    again.step(world.tick)
    assert again.state_hash() == world.state_hash()
    assert again_log == log != []


@pytest.mark.parametrize("seed", range(2))
def test_a_snapshot_of_any_tick_goes_on_alike_in_a_new_world(seed, tmp_path):
    world = built()
    recording = world.input.record()
    snapshots = {}
    hashes = {}

    def note():
        hashes[world.tick] = world.state_hash()
        if len(hashes) % 20 == 0:
            snapshots[world.tick] = world.snapshot()

    play(world, random.Random(10 + seed), 110, note)
    mf.save(snapshots[max(snapshots)], tmp_path / "game.mscene")
    snapshots[max(snapshots)] = mf.load(tmp_path / "game.mscene")
    again = built()
    again.input.replay(recording)
    for tick, expected in hashes.items():
        again.step(tick - again.tick)
        if tick in snapshots:
            fresh = mf.World()
            fresh.viewport.window_size = again.viewport.window_size
            fresh.restore(snapshots[tick])
            assert fresh.state_hash() == expected
            again.restore(snapshots[min(snapshots)])
            again.ui.lay_out()
            again.restore(snapshots[tick])
        assert again.state_hash() == expected


def test_a_drag_goes_on_after_a_restore_only_while_the_button_is_down():
    world, layer = screen()
    slider = world.spawn(ui.Slider(), at(0, 0, 124, 24), parent=layer)
    point_at(world, (15, 12))  # three pixels off the handle's middle
    world.input.press_key("MouseLeft")
    world.step()
    snapshot = world.snapshot()
    for expected in (0.5, 0):
        world.restore(snapshot)
        point_at(world, (65, 12))
        world.step()
        assert world.get(slider, ui.Slider).value == expected
        world.input.release_key("MouseLeft")
        world.step()


def test_the_hash_covers_the_focus():
    world, layer = screen()
    button = world.spawn(ui.Button(), parent=layer)
    before = world.state_hash()
    world.ui.focus = button
    assert world.state_hash() != before


def test_the_first_control_is_laid_out_in_the_tick_that_spawns_it():
    world, layer = screen()
    world.after(0, lambda: world.spawn(ui.Control(anchor=mf.Anchor.CENTER), parent=layer, name="late"))
    while not world.stats.entities > 1:
        world.step()
    assert world.global_position(world.find("late")).tolist() == [200, 150]


def test_a_saved_menu_is_laid_out_for_the_window_that_it_is_opened_in(tmp_path):
    world, layer = screen()
    first = world.spawn(ui.Button("A"), ui.Control(anchor=mf.Anchor.BOTTOM_RIGHT, min_size=50), parent=layer)
    world.get(first, ui.Control).focus_left = world.spawn(ui.Button("B"), parent=layer)
    world.step()
    mf.save(world.pack(layer), tmp_path / "menu.mscene")
    assert '"ui.Button"' in (tmp_path / "menu.mscene").read_text()
    other, _ = screen((640, 360))
    other.spawn_batch(5, mf.Position())
    other.instantiate(mf.load(tmp_path / "menu.mscene"))
    other.step()
    first = testing.find_control(other, "A")
    assert other.global_position(first).tolist() == [590, 310]
    assert other.get(first, ui.Control).focus_left == testing.find_control(other, "B")


def run(program, *arguments):
    command = [sys.executable, "-c", f"import sys, mainframe_ecs as mf\n{program}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_another_process_goes_on_with_an_open_list(tmp_path):
    world, layer = screen((1280, 720))
    controls = form(world, layer)
    testing.click(world, controls["options"])
    keys(world, "ArrowDown")
    mf.save(world.snapshot(), tmp_path / "game.mscene")
    program = """
world = mf.World()
world.restore(mf.load(sys.argv[1]))
print(world.state_hash())
world.input.tap("ui_accept")
world.step()
print(world.get(world.find("options"), mf.ui.OptionList).selected)
"""
    assert run(program, tmp_path / "game.mscene") == [world.state_hash(), "1"]


def test_a_game_without_controls_loads_and_runs_none_of_it(tmp_path):
    program = """
world = mf.World()
world.spawn(mf.Text("Hello"))
world.step()
print(*[name for name in sys.modules if "mainframe_ecs" in name and "ui" in name.split(".")])
print("layout" in str(world.schedule))
mf.save(world.snapshot(), sys.argv[1])
"""
    assert run(program, tmp_path / "game.mscene") == ["False"]
    assert "Interface" not in (tmp_path / "game.mscene").read_text()


def test_a_scene_that_was_packed_with_a_tooltip_up_loses_it():
    world, layer = screen()
    point_at(world, middle(world, world.spawn(ui.Button("A"), ui.Control(tooltip="Hint"), parent=layer)))
    world.step(40)
    assert len(world.entities(ui.Popup)) == 1
    other, _ = screen()
    other.instantiate(world.pack(layer))
    other.step()
    assert len(other.entities(ui.Popup)) == 0


@pytest.mark.parametrize("last_size", [(400, 300), (555, 333)])
def test_sizes_that_only_frames_see_leave_no_rounding_in_a_position(last_size):
    positions = []
    for sizes in ([], [(9000, 7000), (10, 10)]):
        world, layer = screen()
        control = world.spawn(ui.Control(anchor=mf.Anchor.CENTER), mf.Position((0.1, 0.7)), parent=layer)
        world.step()
        for size in sizes:
            world.viewport.window_size = size
            world.ui.lay_out()
        world.viewport.window_size = last_size
        world.step()
        positions.append(world.get(control, mf.Position).xy.tolist())
    assert positions[0] == positions[1]


def test_a_theme_is_a_resource_with_a_file_of_its_own(tmp_path):
    flat = ui.Style(fill=(0.1, 0.2, 1 / 3), border_width=0, padding=(1, 2))
    sliced = ui.Style(texture=frame_texture(), region=(1, 1, 6, 6), margins=2)
    theme = ui.Theme(font_size=11, accent=(1 / 3, 0, 1), radius=0, styles={"panel": flat, "button:hover": sliced})
    mf.save(theme, tmp_path / "theme.mres")
    loaded = mf.load(tmp_path / "theme.mres")
    assert replace(loaded, styles=()) == replace(theme, styles=())
    assert dict(loaded.styles)["panel"] == flat
    hashes = []
    for each in (theme, loaded):
        world, layer = screen()
        world.spawn(ui.Button("A"), ui.Panel(), ui.Control(theme=each), parent=layer)
        hashes.append(world.state_hash())
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [('"FontSize": 11', '"FontSize": -1', "font_size is -1"), ('"panel"', '"pannel"', "no part is named 'pannel'")],
)
def test_a_bad_theme_in_a_file_is_explained(good, bad, message, tmp_path):
    path = tmp_path / "theme.mres"
    mf.save(ui.Theme(font_size=11, styles={"panel": ui.Style(radius=2)}), path)
    path.write_text(path.read_text().replace(good, bad))
    with pytest.raises(mf.FormatError, match=message):
        mf.load(path)
