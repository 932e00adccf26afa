"""A player's clock, its events, its targets and its state."""

import copy
import json
import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import mainframe_ecs as mf


class Stomp(mf.Event):
    entity: mf.Entity
    force: float = 1.0


class Counter(mf.Component):
    count: int = 0


def ramp(start, end, length=1, *, path=".", **options):
    animation = mf.Animation(length, **options)
    animation.add_track(path, mf.Position, "xy.x", [0, length], [start, end])
    return animation


class Stage:
    def __init__(self, options=None, /, **animations):
        self.world = mf.World()
        self.library = mf.AnimationLibrary(animations)
        self.entity = self.world.spawn(mf.AnimationPlayer(self.library, **options or {}), mf.Position(), Counter())
        self.player = self.world.get(self.entity, mf.AnimationPlayer)

    def x(self, entity=None):
        return pytest.approx(self.world.get(entity or self.entity, mf.Position).xy[0])

    def after(self, dt):
        self.world.step(dt=dt)
        return self.x()


def test_it_finishes_once_on_the_last_key_and_can_play_again():
    stage = Stage(go=ramp(0, 6))
    stage.player.play("go")
    stage.world.step(59)
    assert stage.player.playing
    stage.world.step(30)
    assert stage.world.events(mf.AnimationPlayerFinished).tolist() == [(stage.entity, "go")]
    assert stage.world.get(stage.entity, mf.Position).xy[0] == 6
    stage.player.play()
    assert stage.after(0.5) == 3


def test_speed_pause_reverse_and_stop():
    stage = Stage({"speed_scale": 2}, go=ramp(0, 8))
    stage.player.play("go", 0.25)
    assert stage.after(1) == 4
    stage.player.pause()
    assert stage.after(1) == 4
    stage.player.play_backwards()
    assert stage.after(0.125) == 2
    stage.player.stop(keep_pose=True)
    assert stage.x() == 2
    stage.player.play_backwards("go")
    assert stage.after(0.125) == 6
    stage.player.stop()
    assert (stage.x(), stage.player.playing) == (0, False)


def test_playing_the_current_animation_again_changes_nothing():
    stage = Stage(go=ramp(0, 60))
    for _ in range(10):
        stage.player.play("go")
        stage.world.step()
    assert stage.x() == 10


def test_a_seek_shows_its_pose_at_once_and_skips_events():
    animation = ramp(0, 8)
    animation.add_track(".", Counter, "count", [0, 0.25, 0.75], [1, 2, 3])
    animation.add_event_track([0.25, 0.5, 0.75], ["skipped", "here", "later"])
    stage = Stage({"animation": "go"}, go=animation)
    stage.player.seek(0.5)
    assert (stage.x(), stage.world.get(stage.entity, Counter).count, stage.player.playing) == (4, 2, False)
    stage.player.play()
    stage.world.step(60)
    assert stage.world.events(mf.AnimationEvent).name.tolist() == ["here", "later"]


def model_passes(keys, loop, distance, backwards):
    """Walk twelfths of a one-second animation, one at a time. Return the keys that are met and the last place."""
    place = 12 * backwards
    step = -1 if backwards else 1
    met = [place]
    for _ in range(distance):
        place += step
        met.append(place)
        if place in (0, 12):
            if loop is mf.Loop.NONE:
                break
            if loop is mf.Loop.PING_PONG:
                step = -step
            else:
                place = 12 - place
                met.append(place)
    return [str(each) for each in met if each in keys], place


@pytest.mark.parametrize("seed", range(36))
def test_no_event_is_lost_or_doubled_whatever_the_ticks(seed):
    dice = random.Random(seed)
    loop = mf.Loop(seed % 3)
    backwards = seed % 2 == 1
    keys = dice.sample(range(13), dice.randint(1, 13))
    animation = mf.Animation(1, loop=loop)
    for half in (keys[::2], keys[1::2]):
        animation.add_event_track([each / 12 for each in half], map(str, half))
    steps = sorted({0, *keys})
    animation.add_track(".", Counter, "count", [each / 12 for each in steps], steps)
    stage = Stage(go=animation)
    stage.player.play("go", -1 if backwards else 1, from_end=backwards)
    heard = []
    gone = Fraction(0)
    for _ in range(40):
        dt = Fraction(dice.choice([0, 1, 1, 1, 5, 12, 30, 61, 290]), 60)
        gone += dt
        stage.world.step(dt=float(dt))
        heard += stage.world.events(mf.AnimationEvent).name.tolist()
        expected, place = model_passes(keys, loop, int(gone * 12), backwards)
        assert heard == expected
        if (gone * 12).denominator == 1:
            assert stage.player.time == pytest.approx(place / 12, abs=1e-9)
            assert stage.world.get(stage.entity, Counter).count == max(each for each in steps if each <= place)


def test_a_huge_tick_ends_in_the_right_place_with_a_bounded_number_of_events():
    stage = Stage({"autoplay": "go"}, go=ramp(0, 8, loop=mf.Loop.PING_PONG))
    assert stage.after(1e9 + 1.25) == 6
    assert len(stage.world.events(mf.AnimationPlayerLooped)) == 2001


def test_events_carry_arguments_and_sounds_play():
    beep = mf.Sound(np.zeros(100))
    animation = mf.Animation(1)
    animation.add_event_track([0.25, 0.5], [("spawn", "bat", 2), Stomp(force=3)], path="Foot")
    animation.add_sound_track([0.25, 0.5], beep, volume=0.5)
    stage = Stage({"autoplay": "go"}, go=animation)
    foot = stage.world.spawn(parent=stage.entity, name="Foot")
    stage.world.step(dt=5)
    assert stage.world.events(mf.AnimationEvent).tolist() == [(stage.entity, "spawn", foot, ("bat", 2))]
    assert stage.world.events(Stomp).tolist() == [(foot, 3)]
    assert [(each.sound, each.volume) for each in stage.world.audio.played] == [(beep, 0.5)] * 2


def test_a_queue_loses_no_time_and_ends_a_loop():
    stage = Stage(a=ramp(0, 1, loop=mf.Loop.FORWARD), b=ramp(10, 20), c=ramp(100, 200))
    for name in "abc":
        stage.player.queue(name)
    assert stage.player.get_queue() == ("b", "c")
    assert stage.after(2.5) == 150
    assert stage.world.events(mf.AnimationPlayerFinished).animation.tolist() == ["a", "b"]
    stage.player.queue("a")
    stage.player.play("b")
    assert stage.player.get_queue() == ()


def test_a_cross_fade_mixes_two_moving_animations_and_can_be_interrupted():
    stage = Stage({"fade": 1}, a=ramp(0, 80, 8), b=ramp(100, 100, 8), c=ramp(-40, -40, 8))
    stage.player.play("a", fade=0)
    assert stage.after(1) == 10
    stage.player.play("b")
    assert stage.after(0.25) == 12.5 * 0.75 + 100 * 0.25
    stage.player.play("c")
    assert stage.after(0.25) == (15 * 0.5 + 100 * 0.5) * 0.75 - 40 * 0.25
    assert stage.after(0.5) == 100 * 0.25 - 40 * 0.75
    assert stage.after(0.25) == -40


@pytest.mark.parametrize("ticks", [1, 7])
def test_a_fade_from_rest_is_even_at_any_tick_rate(ticks):
    stage = Stage(a=ramp(100, 100, 8))
    stage.player.play("a", fade=1)
    stage.world.step(ticks, dt=0.5 / ticks)
    assert stage.x() == 50


def test_many_players_in_several_tables_each_have_their_own_time_and_targets():
    library = mf.AnimationLibrary({"slow": ramp(0, 10, path="Arm"), "fast": ramp(0, 20, path="Arm")})
    world = mf.World()
    players = world.spawn_batch(6, mf.AnimationPlayer(library))
    arms = [
        world.spawn(mf.Position(), *[Counter()] * (place % 3 == 0), parent=each, name="Arm")
        for place, each in enumerate(players.tolist())
    ]
    world.get(players, mf.AnimationPlayer).play(["slow", "fast"] * 3)
    world.get(players, mf.AnimationPlayer).seek(np.arange(6) / 10)
    world.step(2, dt=0.05)
    assert world.get(arms, mf.Position).xy[:, 0].tolist() == pytest.approx([1, 4, 3, 8, 5, 12])


def test_a_missing_target_warns_once_and_the_rest_plays():
    animation = ramp(0, 60)
    animation.add_track("Arm/Hand", mf.Position, "xy.x", [0, 1], [0, 60])
    animation.add_track(".", mf.Text, "text", [0, 0.1], ["a", "b"])
    stage = Stage({"autoplay": "go"}, go=animation)
    with pytest.warns(RuntimeWarning) as caught:
        stage.world.step(30)
    assert len(caught) == 2
    assert any("'Arm/Hand'" in str(each.message) for each in caught)
    assert any("has no Text; add one" in str(each.message) for each in caught)
    assert stage.x() == 30


@pytest.mark.filterwarnings("ignore:the player")
def test_paths_follow_spawns_despawns_renames_and_new_parents():
    stage = Stage({"autoplay": "go", "root": ".."}, go=ramp(0, 60, path="Door"))
    world = stage.world
    world.step()
    first, second = (world.spawn(mf.Position(), name="Door") for _ in range(2))
    world.step()
    assert (stage.x(first), stage.x(second)) == (2, 0)
    world.set_name(first, "Gate")
    world.step()
    assert (stage.x(first), stage.x(second)) == (2, 3)
    third = world.spawn(mf.Position(), name="Door")
    world.despawn(second)
    world.step()
    assert stage.x(third) == 4
    world.set_parent(third, first)
    world.step()
    assert stage.x(third) == 4


def test_a_refused_key_warns_and_a_setter_may_despawn():
    class Fuse:
        lit = property(lambda self: False, lambda self, value: stage.world.despawn(stage.entity))

    animation = ramp(0, 60)
    animation.add_track(".", Fuse, "length", [0], [1.0])
    animation.add_track(".", Fuse, "lit", [0.5, 0.5], [True, True])
    stage = Stage({"autoplay": "go"}, go=animation)
    stage.world.add(stage.entity, Fuse())
    with pytest.warns(RuntimeWarning, match="Fuse has no field 'length'"):
        stage.world.step(40)
    assert stage.world.stats.entities == 0


def test_unknown_names_and_nan_are_refused_and_a_removed_animation_stops():
    stage = Stage(open=ramp(0, 1))
    for attempt in (
        stage.player.play,
        stage.player.queue,
        lambda name: mf.AnimationPlayer(stage.library, autoplay=name),
    ):
        with pytest.raises(KeyError, match="did you mean 'open'"):
            stage.world.spawn(attempt("opne"))
    stage.player.play("open")
    for (players,) in stage.world.query(mf.AnimationPlayer):
        players.time[:] = np.nan
    with pytest.raises(ValueError, match=r"AnimationPlayer\.time of entity"):
        stage.world.step()
    stage.player.seek(0)
    stage.library.remove_animation("open")
    stage.world.step()
    assert not stage.player.playing


def test_only_players_that_ask_go_on_in_a_pause():
    for when_paused in (False, True):
        stage = Stage({"autoplay": "go", "when_paused": when_paused}, go=ramp(0, 8))
        stage.world.paused = True
        assert stage.after(0.5) == 4 * when_paused


def test_a_lift_carries_its_rider_in_the_same_tick():
    animation = mf.Animation(loop=mf.Loop.PING_PONG)
    animation.add_track(".", mf.Position, "xy", [0, 1], [(0, 0), (90, -120)], ease=mf.Ease.IN_OUT_SINE)
    world = mf.World()
    lift = world.spawn(
        mf.KinematicBody(), mf.Collider(mf.Box((64, 8))), mf.AnimationPlayer(mf.AnimationLibrary({"up": animation}))
    )
    rider = world.spawn(mf.CharacterBody(), mf.Collider(mf.Box((8, 8))), mf.Position((0, -9)))

    @world.system()
    def fall(world, dt):
        world.get(rider, mf.CharacterBody).velocity += (0, 980 * dt)

    world.step(20)
    offset = world.global_position(rider) - world.global_position(lift)
    world.get(lift, mf.AnimationPlayer).play("up")
    for _ in range(150):
        world.step()
        assert world.global_position(rider) - world.global_position(lift) == pytest.approx(offset, abs=0.01)
    assert world.global_position(lift) == pytest.approx((45, -60))


def busy_world():
    walk = ramp(0, 10, 0.3, loop=mf.Loop.PING_PONG)
    walk.add_event_track([0.1, 0.2], [Stomp(force=2), ("step", 1.5)])
    walk.add_sound_track([0.15], mf.Sound(np.zeros(9)), pitch=2)
    walk.add_track(".", mf.Text, "color", [0, 0.3], [(1, 0, 0), (0, 1, 0)], interpolation=mf.Interpolation.CUBIC)
    walk.add_track(".", mf.Text, "align", [0.1], [mf.Align.CENTER])
    walk.add_track(".", mf.CanvasItem, "texture_filter", [0.1], [mf.TextureFilter.LINEAR]).enabled = False
    jump = ramp(5, 50, 0.4)
    jump.add_track(".", Counter, "count", [0, 0.2], [1, 2], ease=[0.5, mf.Ease.IN_SINE])
    jump.add_track(".", mf.Rotation, "angle", [0, 0.4], [0, 6], short_way=True, wrap=False)
    stage = Stage({"autoplay": "walk", "fade": 0.2}, walk=walk, jump=jump)
    stage.world.add(stage.entity, mf.Text("Hi"), mf.Rotation())
    stage.world.spawn(mf.PathFollower(mf.PathCurve([(0, 0), (9, 0), (9, 9)], smooth=True, closed=True), speed=50))
    stage.world.step(25)
    stage.player.play("jump")
    stage.player.queue("walk")
    return stage.world


@pytest.mark.parametrize("ticks", [0, 5, 26, 45])
def test_a_saved_game_goes_on_exactly(tmp_path, ticks):
    world = busy_world()
    world.step(ticks)
    mf.save(world.snapshot(), tmp_path / "game.mscene")
    for snapshot in (world.snapshot(), mf.load(tmp_path / "game.mscene")):
        original = busy_world()
        original.step(ticks)
        twin = mf.World()
        twin.restore(snapshot)
        for _ in range(40):
            assert twin.state_hash() == original.state_hash()
            twin.step()
            original.step()
            assert twin.events(Stomp).tolist() == original.events(Stomp).tolist()


@pytest.mark.parametrize("fade", [[], ["go", 0], ["go", 0, 1, 0, "long"]])
def test_a_save_with_a_damaged_fade_is_refused(tmp_path, fade):
    stage = Stage({"autoplay": "go"}, go=ramp(0, 1), back=ramp(1, 0))
    stage.world.step()
    stage.player.play("back", fade=0.5)
    path = tmp_path / "game.mscene"
    mf.save(stage.world.snapshot(), path)
    saved = json.loads(path.read_text())
    saved["nodes"][1]["parts"]["AnimationPlayer"]["Fades"] = {"tuple": [{"tuple": fade}]}
    path.write_text(json.dumps(saved))
    with pytest.raises(mf.FormatError, match="give a name and four numbers"):
        mf.load(path)


def test_the_hash_covers_keys():
    stage = Stage(go=ramp(0, 1))
    before = stage.world.state_hash()
    stage.library.get_animation("go").tracks[0].insert_key(1, 2)
    assert stage.world.state_hash() != before


def test_a_scene_links_to_a_saved_library_until_that_is_edited(tmp_path):
    library = mf.AnimationLibrary({"go": ramp(0, 1)})
    scene = mf.Scene("Door", [mf.AnimationPlayer(library)])
    mf.save(library, tmp_path / "door.mres")
    mf.save(scene, tmp_path / "door.mscene")
    assert mf.load(tmp_path / "door.mscene").get(mf.AnimationPlayer).library.path == tmp_path / "door.mres"
    library.get_animation("go").tracks[0].insert_key(1, 5)
    mf.save(scene, tmp_path / "door.mscene")
    loaded = mf.load(tmp_path / "door.mscene").get(mf.AnimationPlayer).library
    assert loaded.get_animation("go").tracks[0].values == (0, 5)


def test_a_track_of_an_unknown_class_is_kept_for_saving(tmp_path):
    animation = ramp(0, 1)
    animation.add_track(".", Counter, "count", [0], [4])
    path = tmp_path / "go.mres"
    mf.save(animation, path)
    path.write_text(path.read_text().replace("Counter", "Abacus"))
    with pytest.warns(mf.FileWarning, match="the class Abacus"):
        loaded = mf.load(path)
    assert len(loaded.tracks) == 1
    mf.save(loaded, path)
    assert mf.load(path, using={"Abacus": Counter}).tracks[1].values == (4,)


def test_a_world_without_players_loads_none_of_this():
    code = "import sys, mainframe_ecs as mf; mf.World().step(); print(any('.tracks' in each for each in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "False"


def test_a_replay_agrees_in_every_tick(tmp_path):
    def build():
        world = busy_world()
        world.input.bind("jump", "Space")

        @world.system()
        def jump(world, dt):
            for (players,) in world.query(mf.AnimationPlayer) if world.input.just_pressed("jump") else ():
                players.play_backwards("jump")

        return world

    world = build()
    recording = world.input.record(check=True)
    world.step(50)
    world.input.press("jump")
    world.step(30)
    mf.save(recording, tmp_path / "game.mreplay")
    again = build()
    again.input.replay(mf.load(tmp_path / "game.mreplay"))
    again.step(80)
    assert again.state_hash() == world.state_hash()
    assert again.events(mf.AnimationPlayerFinished).animation.tolist() == ["jump", "jump"]


def test_a_worlds_first_player_moves_in_the_tick_that_spawns_it_as_it_does_after_a_rollback(world):
    library = mf.AnimationLibrary({"go": ramp(0, 60)})

    @world.system()
    def spawn(world, dt):
        world.spawn(mf.Position(), mf.AnimationPlayer(library, autoplay="go"), name="First")

    before = world.snapshot()
    for _ in range(2):
        world.step()
        assert world.global_position(world.find("First"))[0] == pytest.approx(1)
        world.restore(before)


@pytest.mark.filterwarnings("ignore:the player")
def test_a_crowd_with_gaps_gets_what_each_of_its_tracks_samples(world):
    dice = np.random.default_rng(0)
    animation = mf.Animation(2)
    times = dice.uniform(0, 0.02, 40).cumsum() * 4  # several are in one cell of the sampler's table
    own = animation.add_track(".", mf.Position, "xy", times, dice.normal(size=(40, 2)), ease=2)
    arms = animation.add_track("Arm", mf.Rotation, "angle", times, dice.normal(size=40))
    starts = dice.uniform(0, 1.8, 700)
    players = mf.AnimationPlayer(mf.AnimationLibrary({"go": animation}), autoplay="go", time=starts)
    ids = world.spawn_batch(700, players, mf.Position())
    has_arm = dice.random(700) < 0.5
    limbs = [world.spawn(mf.Rotation(), *[Counter()] * (each % 2), parent=each, name="Arm") for each in ids[has_arm]]
    world.step(2, dt=0.05)
    assert np.allclose(world.get(ids, mf.Position).xy, [own.sample(each + 0.1) for each in starts])
    assert np.allclose(world.get(limbs, mf.Rotation).angle, np.interp(starts[has_arm] + 0.1, times, arms.values))


def test_a_timeline_can_edit_preview_and_undo_with_no_tick():
    stage = Stage({"animation": "go"}, go=ramp(0, 8))
    animation = stage.library.get_animation("go")
    (track,) = animation.tracks
    stage.player.seek(0.5)
    before = stage.world.state_hash()
    times, values, eases = track.times, track.values, track.eases
    track.move_key(track.insert_key(0.25, 100), 0.5)
    stage.player.seek(0.5)
    assert stage.x() == 100
    animation.remove_track(track)
    stage.player.seek(0)
    assert stage.x() == 100
    track.set_keys(times, values, ease=eases)
    animation.move_track(track, 0)
    stage.player.seek(0.5)
    assert stage.world.state_hash() == before


def test_a_copy_of_a_library_is_followed_apart_from_the_original():
    stage = Stage({"autoplay": "go"}, go=ramp(0, 8))
    assert stage.after(0.25) == 2
    stage.player.library = twin = copy.deepcopy(stage.library)
    assert stage.after(0) == 2
    twin.get_animation("go").tracks[0].insert_key(1, 80)
    assert stage.after(0) == 20
    assert stage.library.get_animation("go").tracks[0].values == (0, 8)
