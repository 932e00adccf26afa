import imageio.v3 as imageio
import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.demos import DEMOS, builder, endless, grids, load_demo, navigation_bar, platformer, swarm, tiles_2d
from mainframe_ecs.demos.starter import game as starter
from mainframe_ecs.demos.starter.content import save_content
from mainframe_ecs.testing import assert_deterministic, assert_usable, capture_events, click, find_control, run_until


def tap(world, key):
    world.input.press_key(key)
    world.input.release_key(key)
    world.step()


@pytest.mark.parametrize("name", DEMOS)
def test_with_no_display_a_demo_saves_a_picture_and_says_where(name, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("mainframe_ecs.commands.demo.has_display", lambda: False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{name}.png").write_text("mine")
    assert main(["demo", name, "--ticks", "30"]) == 0
    assert str(tmp_path / f"{name}-2.png") in capsys.readouterr().out
    assert len(np.unique(imageio.imread(tmp_path / f"{name}-2.png").view(np.uint32))) > 10
    assert (tmp_path / f"{name}.png").read_text() == "mine"


def test_recording_a_gif(tmp_path):
    assert main(["demo", "--ticks", "30", "--record", str(tmp_path / "run.gif")]) == 0
    frames = imageio.imread(tmp_path / "run.gif")
    assert frames.shape[1:3] == (360, 640)
    assert not np.array_equal(frames[0], frames[-1])


def test_a_bad_output_is_refused_before_the_run(tmp_path, capsys):
    assert main(["demo", "--headless", "--screenshot", str(tmp_path / "no" / "out.png")]) == 1
    assert "there is no folder" in capsys.readouterr().err


def test_the_gardens_controls():
    world = tiles_2d.build()
    garden = world.resources[tiles_2d.Garden]
    sprite = world.get(garden.hero, mf.AnimatedSprite)
    world.input.move_pointer(world.viewport.canvas_to_target(garden.walls.map_to_local((14, 13))))
    tap(world, "MouseLeft")
    world.input.press_key("d")
    world.step(60)
    assert world.global_position(garden.hero)[0] == pytest.approx(14 * 16 - 5.08)
    assert sprite.animation == "run"
    world.input.move_pointer(world.viewport.canvas_to_target(garden.walls.map_to_local((14, 13))))
    tap(world, "MouseLeft")
    run_until(world, lambda: world.global_position(garden.hero)[0] > 15 * 16, limit=20)
    for key in ("c", "y", "=", "Space"):
        tap(world, key)
    assert world.physics.show_shapes
    assert not world.get(garden.objects, mf.CanvasItem).y_sort
    assert sprite.speed_scale == 2
    assert sprite.animation == "jump"


def test_the_platformer_is_played_from_start_to_goal():
    world = platformer.build()
    game = world.resources[platformer.Game]
    coins = world.count(platformer.Coin)
    tiles = len(game.level.get_used_cells())
    platformer.autopilot(world)
    touches = capture_events(world, mf.AreaEntered)
    run_until(world, lambda: game.won, limit=platformer.TICKS)
    assert touches[-1].area == game.goal
    assert len(touches) == game.coins + 1
    assert game.falls == 0
    assert game.coins == coins - world.count(platformer.Coin) >= 4
    assert tiles - len(game.level.get_used_cells()) == 11


def test_the_endless_worlds_chunks_agree_along_their_borders_and_keep_edits():
    world = endless.build()
    world.set(world.find("Camera"), mf.Position((0, 0)))
    world.step(10)
    sand = world.get(world.find("Sand"), mf.TileMapLayer)
    whole = sand.tile_set.terrain_sets[0].autotile(
        (endless.elevation((-42, -34, 84, 68)) > endless.SEA_LEVEL) - 1, (-42, -34)
    )
    assert np.array_equal(sand.get_block((-40, -32, 80, 64)), whole[2:-2, 2:-2])
    y, x = np.argwhere(sand.get_block((-20, -10, 40, 20)) == mf.EMPTY)[0] - (10, 20)
    world.input.move_pointer(world.viewport.canvas_to_target(sand.map_to_local((x, y))))
    tap(world, "MouseLeft")
    world.set(world.find("Camera"), mf.Position((1e6, 0)))
    world.step(5)
    assert sand.get_cell_tile_data((x, y)).terrain.terrain == 0


@pytest.mark.parametrize("name", ["Isometric", "Hexagonal"])
def test_the_cell_under_the_pointer_is_lit(name):
    world = grids.build()
    entity = world.find(name)
    board = world.get(entity, mf.TileMapLayer)
    world.input.move_pointer(world.viewport.canvas_to_target(world.to_global(entity, board.map_to_local((3, 4)) + 2)))
    world.step()
    cells = board.get_used_cells()
    assert cells[board.get_cell_color(cells)[:, 0] == 1].tolist() == [[3, 4]]


def test_the_panel_turns_on_the_night_and_builds_no_wall():
    world = tiles_2d.build()
    walls = world.resources[tiles_2d.Garden].walls
    before = walls.get_used_cells()
    world.step()
    day = mf.render(world).astype(int)
    click(world, "Night")
    assert mf.render(world)[-50:, :50, :3].sum() < day[-50:, :50, :3].sum() / 3
    assert np.array_equal(walls.get_used_cells(), before)


@pytest.mark.parametrize("name", DEMOS)
def test_a_demos_scripted_run_replays_alike_whatever_is_drawn(name):
    demo = load_demo(name)
    build = (lambda: demo.build(200)) if demo in (swarm, builder) else demo.build
    world = build()
    again = build()
    renderer = mf.Renderer((64, 64))
    recording = world.input.record()
    demo.autopilot(world)
    for _ in range(10):
        world.step(20)
        renderer.prepare(world)
    again.input.replay(recording)
    again.step(200)
    assert again.state_hash() == world.state_hash() != build().state_hash()
    assert_deterministic(build, recording=recording, ticks=20)


def test_the_swarm_is_whole_and_flees_the_pointer():
    world = swarm.build()
    crowd = world.children(world.find("Swarm"))

    def near_the_pointer():
        return np.count_nonzero(np.hypot(*(world.get(crowd, mf.Position).xy - (500, 0)).T) < 100)

    assert len(crowd) == 100_000
    assert world.get(crowd, mf.AnimatedSprite).playing.all()
    assert near_the_pointer() > 100
    world.input.point_at((500, 0))
    world.input.press_key("MouseRight")
    run_until(world, lambda: near_the_pointer() == 0, limit=120)
    tap(world, "-")
    assert world.count(swarm.Wanderer) == 80_000


def test_workers_go_round_what_is_built_and_through_where_it_stood():
    world = builder.build(600)
    town = world.resources[builder.Town]
    land = world.get(town.ground, mf.TileMapLayer)

    def workers_on(cells):
        ((at, worker),) = world.query(mf.Position, builder.Worker)
        return int((land.local_to_map(at.xy - worker.lane)[:, None] == cells).all(axis=2).sum())

    world.input.point_at(land.map_to_local((15, 17)))
    tap(world, "x")
    tap(world, "r")
    site = world.check_placement(town.plan).cells
    for _ in range(2):
        tap(world, "MouseLeft")
    assert world.count(mf.Building) == 1
    assert not world.check_placement(town.plan).ok
    inner = site[np.abs(site - (15, 17)).max(axis=1) <= 1][[0, -1]]
    world.step(60)
    for _ in range(60):
        world.step(3)
        assert workers_on([(15, 17)]) == 0
    tap(world, "MouseRight")
    run_until(world, lambda: workers_on(inner) and town.trips, limit=300)
    assert world.count(mf.Building) == 0


def test_a_check_box_follows_its_key_and_leaves_the_keyboard_to_the_game():
    world = tiles_2d.build()
    box = world.get(find_control(world, "Collision"), mf.ui.CheckBox)
    click(world, "Collision")
    assert box.checked
    assert world.physics.show_shapes
    tap(world, "c")
    assert not box.checked
    tap(world, "Space")
    assert world.get(world.find("Hero"), mf.AnimatedSprite).animation == "jump"


def test_choosing_a_building_on_the_panel_builds_nothing_under_it():
    world = builder.build(10)
    click(world, "Tower")
    assert world.resources[builder.Town].kind == "Tower"
    assert world.count(mf.Building) == 0


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_and_its_bar_fit_a_small_window(name):
    world = navigation_bar.build_with_bar(name)
    world.viewport.window_size = (480, 400)
    world.step()
    tap(world, "F1")
    assert_usable(world)


@pytest.mark.parametrize(("key", "name"), [("1", "tiles_2d"), ("PageUp", "endless"), ("4", None), ("0", None)])
def test_the_bars_keys(key, name):
    world = navigation_bar.build_with_bar("grids")
    tap(world, key)
    assert (world.next_world and world.next_world.viewport.title) == name


def test_the_bar_has_a_tab_for_each_demo_and_a_key_for_the_first_ten(monkeypatch):
    monkeypatch.setattr(navigation_bar, "DEMOS", tuple("abcdefghijk"))
    monkeypatch.setattr(navigation_bar, "load_demo", lambda name: grids)
    world = navigation_bar.build_with_bar("a")
    tap(world, "0")
    assert world.next_world.viewport.title == "j"
    tap(world, "GamepadLeftBumper")
    assert world.next_world.viewport.title == "k"
    click(world, "2  B")
    assert world.next_world.viewport.title == "b"
    click(world, "K")
    assert world.next_world.viewport.title == "k"


def test_a_gamepad_alone_works_the_starters_menus_and_that_replays(tmp_path):
    save_content(tmp_path)

    def build():
        starter.settings_file().unlink(missing_ok=True)
        return starter.with_menus(starter.build_level(tmp_path / "level.mscene"))

    world = build()
    recording = world.input.record()
    keep_left = ["Down", "A", "Down", "A", "Start"]
    choose_jump = ["Down", "Down", "A", "B"]
    play = ["B", "Up", "A"]
    for button in (*keep_left, *choose_jump, *play):
        tap(world, f"Gamepad{button}")
        world.step()
    assert not world.paused
    assert world.input.bindings["left"][0] == "ArrowLeft"
    assert world.input.bindings["jump"] == ("Gamepad1B", "Space", "ArrowUp")
    run_until(world, lambda: world.get(world.find("Hero"), mf.CharacterBody).on_floor)
    tap(world, "GamepadB")
    assert world.get(world.find("Hero"), mf.CharacterBody).velocity[1] < 0
    tap(world, "GamepadStart")
    assert world.paused
    again = build()
    again.input.replay(recording)
    again.step(world.tick)
    assert again.state_hash() == world.state_hash()
