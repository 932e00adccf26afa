import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos import nightfall
from mainframe_ecs.demos.nightfall import (
    areas,
    assets,
    combat,
    dialogue,
    game,
    monsters,
    pilot,
    queen,
    saves,
    story,
    upgrades,
    weapons,
)
from mainframe_ecs.demos.nightfall.make_content import save_content
from mainframe_ecs.demos.nightfall.monsters import Monster, Venom
from mainframe_ecs.demos.nightfall.options import Options
from mainframe_ecs.demos.nightfall.paths import Paths, cells_at
from mainframe_ecs.demos.nightfall.state import Chapter, Run, hero_position
from mainframe_ecs.testing import assert_usable, click, find_control, run_until


def tap(world, *keys):
    for key in keys:
        world.input.press_key(key)
        world.input.release_key(key)
        world.step(2)


def follow(world):
    """Return the world that a window would go on with."""
    successor = world.next_world
    world.switch_to(world)
    successor.step(2)
    return successor


def titled():
    title = nightfall.build()
    title.step(2)
    return title


@pytest.fixture
def field():
    """A run in which no wave comes and no weapon fires."""
    world = game.new_game()
    world.resources[Run].clock = -1000
    world.resources[Run].ranks = {}
    return world


def beside_hero(world, breed, *offsets, toughness=1):
    return monsters.spawn(world, breed, hero_position(world) + np.array(offsets, float), toughness)


def assert_goes_on_alike(world, path):
    mf.save(world.snapshot(without=Options), path, using=assets.resources())
    recording = world.input.record()
    world.step(40)
    recording.stop()
    again = game.new_game(seed=99)
    again.restore(mf.load(path, using=assets.resources()))
    again.input.replay(recording)
    again.step(40)
    assert again.state_hash() == world.state_hash(), f"the game that was saved at tick {world.tick - 40} differs"


def test_the_autopilot_plays_from_the_title_to_a_win_and_any_save_goes_on_exactly(tmp_path):
    title = nightfall.build()
    nightfall.autopilot(title)
    run_until(title, lambda: title.next_world)
    world = title.next_world
    run = world.resources[Run]
    rng = np.random.default_rng(0)
    save_at = sorted(rng.integers(0, 33_000, 3).tolist())
    situations = {
        "a choice": lambda: world.count(upgrades.Card),
        "a cutscene": lambda: run.in_cutscene,
        "her rage": lambda: 2 in phases,
    }
    chapters, phases, crowds, bullets, wounds = [], set(), [], [], []
    while run.chapter not in (Chapter.WON, Chapter.LOST) and world.tick < 50_000:
        health = run.health
        world.step(rng.integers(10, 40))
        chapters.append(run.chapter)
        phases.update(world.get(world.entities(queen.Queen), queen.Queen).phase.tolist())
        crowds.append(world.count(Monster))
        bullets.append(world.count(combat.Shot))
        wounds += [run.chapter] * (run.health < health)
        if save_at and world.tick >= save_at[0]:
            del save_at[0]
            assert_goes_on_alike(world, tmp_path / "random.mscene")
        for name in [name for name, is_now in situations.items() if is_now()]:
            del situations[name]
            assert_goes_on_alike(world, tmp_path / "situation.mscene")

    assert list(dict.fromkeys(chapters)) == [Chapter.MOOR, Chapter.ABBEY, Chapter.QUEEN, Chapter.WON]
    assert 8.5 * 60 < world.time < 12 * 60
    assert not save_at
    assert not situations
    assert phases == {0, 1, 2}
    assert max(crowds) >= 5000
    assert max(bullets) >= 500
    assert set(wounds) == {Chapter.MOOR, Chapter.ABBEY, Chapter.QUEEN}
    assert run.met_keeper
    world.step(420)
    assert find_control(world, "Morning has come")
    assert_usable(world)

    # It saved by itself as the queen woke, in the middle of a tick.
    again = game.new_game()
    saves.load(again)
    pilot.take_over(again)
    run_until(again, lambda: again.count(Venom), limit=1200)
    assert again.count(queen.Queen) == 1


def test_a_player_who_stands_still_is_safe_at_first_and_then_loses():
    world = pilot.play(2, moves=False, seconds=30)
    run = world.resources[Run]
    assert run.health > 80
    while run.chapter is Chapter.MOOR and world.time < 180:
        world.step(60)
    assert run.chapter is Chapter.LOST


def test_the_content_is_what_its_code_makes(tmp_path):
    save_content(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in assets.CONTENT.iterdir()}
    for path in tmp_path.iterdir():
        kept = assets.CONTENT / path.name
        if path.suffix == ".png":
            assert np.array_equal(mf.load(path).pixels, mf.load(kept).pixels), f"{path.name} is stale: make content"
        else:
            assert path.read_text("utf-8") == kept.read_text("utf-8"), f"{path.name} is stale: make content"


def test_editing_a_prefab_changes_the_levels(tmp_path):
    for path in assets.CONTENT.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    brazier = mf.load(tmp_path / "brazier.mscene")
    brazier.get(areas.Brazier).seconds = 3
    mf.save(brazier, tmp_path / "brazier.mscene")
    world = nightfall.build_level(tmp_path / "moor.mscene")
    placed = world.get(world.find("Brazier2"), areas.Brazier)
    assert placed.seconds == 3
    assert placed.wakes_at > 100


@pytest.mark.parametrize("name", ["moor", "abbey"])
def test_all_open_ground_can_be_reached(field, name):
    areas.enter(field, assets.level(name))
    grid = field.resources[Paths].grid
    _, _, width, height = grid.rect
    cells = np.argwhere(np.ones((width, height)))
    reached = grid.reachable_cells(tuple(cells_at(hero_position(field))))
    assert len(reached) == np.count_nonzero(~grid.is_solid(cells))
    assert not grid.is_solid(cells_at(field.global_position(field.entities(areas.Brazier)))).any()


def test_a_game_is_saved_from_the_pause_menu_and_continued_from_the_title():
    title = titled()
    with pytest.raises(AssertionError):
        find_control(title, "Continue")
    click(title, "New game")
    world = follow(title)
    world.input.press_key("a")
    world.step(30)
    world.input.release_key("a")
    tap(world, "Escape")
    assert_usable(world)
    click(world, "Save and quit")
    assert follow(world) is title

    tap(title, "Enter")
    again = follow(title)
    assert again.paused
    assert again.time == world.time
    assert hero_position(again).tolist() == hero_position(world).tolist()
    tap(again, "Enter")
    assert not again.paused


def test_a_damaged_save_is_reported_and_kept():
    saves.save_file().write_text('{"format": 3, "ty')
    title = titled()
    click(title, "Continue")
    assert title.next_world is None
    assert find_control(title, "The saved game cannot be read")
    assert_usable(title)
    tap(title, "Enter", "ArrowDown", "Enter")
    assert title.next_world
    assert saves.save_file().read_text() == '{"format": 3, "ty'


def test_a_save_that_fails_leaves_the_game_going(field):
    saves.save_file().mkdir()
    tap(field, "Escape")
    click(field, "Save and quit")
    assert find_control(field, "The game could not be saved")
    assert not field.has_quit


def test_a_gamepad_alone_changes_the_options_and_the_next_run_has_them():
    title = titled()
    tap(title, "GamepadDown", "GamepadA")
    assert_usable(title)
    tap(title, "GamepadLeft", "GamepadLeft")
    for _ in range(4):
        tap(title, "GamepadDown")
    assert title.name(title.ui.focus) == "shake"
    tap(title, "GamepadA", "GamepadRight")
    action = title.get(title.ui.focus, nightfall.options.Binding).action
    tap(title, "GamepadA", "GamepadY", "GamepadB", "GamepadUp", "GamepadA")
    world = follow(title)
    assert world.audio.get_volume("master") == pytest.approx(0.8)
    assert not world.resources[Options].shake
    assert world.input.bindings[action][0] == "Gamepad1Y"

    tap(world, "GamepadStart")
    click(world, "Options")
    click(world, "Default keys")
    assert game.new_game().input.bindings[action] == nightfall.options.KEYS[action]


def test_the_keeper_talks_letter_by_letter_and_gives_one_gift(field):
    tap(field, "e")
    assert not field.count(dialogue.Speech)
    field.set(field.resources[Run].hero, mf.Position(field.global_position(field.find("Keeper"))))
    tap(field, "e")
    field.step(20)
    assert field.paused
    assert 10 < field.get(field.find("Words"), ui.Label).visible_characters < 20
    tap(field, *["Enter"] * 2 * len(dialogue.TALKS["welcome"]))
    run_until(field, lambda: field.count(upgrades.Card), limit=10)
    assert_usable(field)
    tap(field, "Space")
    assert field.resources[Run].ranks == {}, "a press as the cards come up was meant as a dash"
    field.step(25)
    tap(field, "Space")
    assert sum(field.resources[Run].ranks.values()) == 1
    tap(field, "e")
    assert field.get(field.find("Speech"), dialogue.Speech).talk == "advice"
    assert field.resources[Run].choices_owed == 0


def test_every_line_and_every_card_fits(field):
    for talk, lines in dialogue.TALKS.items():
        for line in range(len(lines)):
            dialogue.say(field, talk, line)
            assert_usable(field)
            field.despawn(field.find("Speech"))
    for name in upgrades.UPGRADES:
        card = upgrades.spawn_card(field, name, field.spawn(mf.CanvasLayer()))
        assert_usable(field)
        field.despawn(card)


def test_the_cards_keep_to_the_limits_until_only_supper_is_left(field):
    run = field.resources[Run]
    while (hand := upgrades.deal(field)) != [upgrades.SUPPER]:
        assert len(set(hand)) == len(hand) <= 3
        upgrades.grant(field, hand[0])
    assert sum(name in weapons.WEAPONS for name in run.ranks) == 4
    assert all(rank == upgrades.UPGRADES[name].max_rank for name, rank in run.ranks.items())


@pytest.mark.parametrize("name", weapons.WEAPONS)
def test_each_weapon_wounds_with_a_flash_and_a_number(field, name):
    (shade,) = beside_hero(field, monsters.SHADE, (40, 0), toughness=50)
    field.get(shade, Monster).speed = 0
    field.resources[Run].ranks = {name: 3}
    run_until(field, lambda: field.get(shade, Monster).health < 1000, limit=200)
    assert field.get(shade, mf.CanvasItem).self_modulate[0] > 1
    numbers = [int(field.get(each, mf.Text).text) for each in field.entities(nightfall.effects.Number)]
    assert sum(numbers) == 1000 - field.get(shade, Monster).health


def test_a_shade_walks_round_a_wall_and_a_moth_flies_over_it(field):
    areas.enter(field, assets.level("abbey"))
    field.resources[Run].clock = -1000
    field.set(field.resources[Run].hero, mf.Position((32 * 16, 27 * 16)))
    (shade,) = beside_hero(field, monsters.SHADE, (-90, 0))
    (moth,) = beside_hero(field, monsters.MOTH, (-90, 0))
    field.get(moth, Monster).bite = 0
    in_walls = []
    while field.resources[Run].health == 100 and field.time < 10:
        field.step(6)
        in_walls.append(field.physics.points_in_tiles(field.global_position([shade, moth])))
    assert np.any(in_walls, axis=0).tolist() == [False, True]
    assert field.resources[Run].health < 100


@pytest.mark.parametrize(("keys", "is_bitten"), [((), True), (("w",), False)])
def test_a_hound_leaps_at_where_the_hero_was_when_it_crouched(field, keys, is_bitten):
    (hound,) = beside_hero(field, monsters.HOUND, (-90, 0))
    run_until(field, lambda: field.get(hound, mf.AnimatedSprite).animation == "hound_crouch")
    for key in keys:
        field.input.press_key(key)
    field.step(75)
    assert (field.resources[Run].health < 100) == is_bitten


@pytest.mark.parametrize(("keys", "health"), [((), 90), (("Space",), 100)])
def test_a_dash_passes_through_venom(field, keys, health):
    monsters.spit(field, hero_position(field) + np.array([20, 0]), np.array([[-60, 0]]), bite=10)
    tap(field, *keys)
    field.step(30)
    assert field.resources[Run].health == health


def test_a_cocoon_bursts_and_a_brute_leaves_a_chest(field):
    doomed = [*beside_hero(field, monsters.COCOON, (200, 0)), *beside_hero(field, monsters.BRUTE, (10, 0))]
    combat.hurt(field, np.array(doomed), damage=1000, push=0)
    assert field.count(monsters.Moth) == field.count(Monster) == 10
    run_until(field, lambda: field.count(upgrades.Card), limit=30)


def test_a_brazier_only_scorches_the_queen(field):
    areas.enter(field, assets.level("abbey"))
    field.resources[Run].clock = -1000
    boss = field.find("Queen")
    queen.wake(field, boss)
    field.set(boss, mf.Position(field.global_position(field.find("Brazier"))))
    areas.light(field, field.find("Brazier"))
    assert 0.9 * queen.HEALTH < field.get(boss, Monster).health < queen.HEALTH


def test_after_a_defeat_the_last_save_can_be_tried_again(field):
    saves.save(field)
    field.resources[Run].health = 0
    field.step(150)
    assert find_control(field, "The lamp goes out")
    assert field.audio.music.sound is nightfall.sounds.tune(story.TUNES[Chapter.LOST])
    assert_usable(field)
    click(field, "Load the last save")
    assert follow(field).resources[Run].health == 100
