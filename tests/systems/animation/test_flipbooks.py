from fractions import Fraction

import numpy as np
import pytest
from kit import RED, flipbook, noise, plain

import mainframe_ecs as mf

SIGNALS = {
    "F": mf.FrameChanged,
    "L": mf.AnimationLooped,
    "E": mf.AnimationFinished,
    "A": mf.AnimationChanged,
    "S": mf.SpriteFramesChanged,
}


def watched(world, frames, **options):
    log = []
    for letter, signal in SIGNALS.items():
        world.on(signal, lambda event, letter=letter: log.append(letter))
    return world.get(world.spawn(mf.AnimatedSprite(frames, **options)), mf.AnimatedSprite), log


# Each step is a tick's length or a statement, then frame/progress and the signals in order. Worked by hand.
TRACES = {
    "lazy steps": (
        flipbook(),
        "s.play() > 0/0; .125 > 0/.5; .125 > 0/1; .125 > 1/.5 F; .125 > 1/1; .25 > 2/1 F; .125 > 0/.5 LF",
    ),
    "once": (
        flipbook([1, 1], mf.Loop.NONE),
        "s.play() > 0/0; .25 > 0/1; .25 > 1/1 F; .125 > 1/1 E; .125 > 1/1; s.play() > 0/0 F; .125 > 0/.5",
    ),
    "durations": (
        flipbook([1, 2, 1]),
        "s.play() > 0/0; .375 > 1/.25 F; .125 > 1/.5; .125 > 1/.75; .125 > 1/1; .125 > 2/.5 F",
    ),
    "a hitch": (flipbook(), "s.play() > 0/0; 2.125 > 2/.5 FFLFFFLFFF"),
    "backwards once": (
        flipbook(loop=mf.Loop.NONE),
        "s.play_backwards() > 2/1 F; .125 > 2/.5; .25 > 1/.5 F; .25 > 0/.5 F; .125 > 0/0; .125 > 0/0 E",
    ),
    "negative speed": (
        flipbook(),
        "s.speed_scale = -2 > 0/0; s.play() > 0/0; .0625 > 2/.5 LF; .125 > 1/.5 F; s.pause() > 1/.5; "
        "s.frame = 1 > 1/0; s.play() > 1/0; .0625 > 0/.5 F",
    ),
    "one frame": (flipbook([1]), "s.play() > 0/0; .25 > 0/1; .125 > 0/.5 LF; 0 > 0/.5"),
    "switching": (
        flipbook([1, 1], speed=8, name="b", frames=flipbook()),
        "s.play() > 0/0; .375 > 1/.5 F; s.play('a') > 1/.5; s.play('b') > 0/0 FA; .1875 > 1/.5 F; "
        "s.animation = 'a' > 0/0 AF; s.play_backwards() > 2/1 F; s.animation = 'b' > 1/1 AF; s.frame = 9 > 1/1 F; "
        "s.stop() > 0/0 F",
    ),
    "a long frame": (flipbook([1, 4, 1]), "s.play() > 0/0; .625 > 1/.375 F; .125 > 1/.5"),
    "ping-pong": (
        flipbook(loop=mf.Loop.PING_PONG),
        "s.play() > 0/0; .375 > 1/.5 F; .25 > 2/.5 F; .25 > 1/.5 LF; s.play('a') > 1/.5; .25 > 0/.5 F; .25 > 1/.5 LF",
    ),
    "set progress": (
        flipbook(),
        "s.set_frame_and_progress(1, 5) > 1/5 F; .125 > 1/5; s.play() > 1/5; .125 > 2/.5 F; "
        "s.frame_progress = -1 > 2/-1; .125 > 2/-.5",
    ),
}


@pytest.mark.parametrize("name", TRACES)
def test_traces(world, name):
    frames, trace = TRACES[name]
    sprite, log = watched(world, frames)
    for step in trace.split("; "):
        action, result = step.split(" > ")
        state, _, signals = result.partition(" ")
        log.clear()
        if action.startswith("s."):
            exec(action, {"s": sprite})
        else:
            world.step(dt=float(action))
        assert (sprite.frame, sprite.frame_progress, "".join(log)) == (*map(float, state.split("/")), signals), step


def frame_at(durations, loop, seconds):
    """Walks the frames in exact fractions, at one frame a second."""
    order = list(range(len(durations)))
    order += order[-2:0:-1] if loop is mf.Loop.PING_PONG else []
    steps = 0
    while seconds > durations[order[steps % len(order)]]:
        if loop is mf.Loop.NONE and steps == len(order) - 1:
            break
        seconds -= durations[order[steps % len(order)]]
        steps += 1
    return order[steps % len(order)], steps


@pytest.mark.parametrize("loop", mf.Loop)
@pytest.mark.parametrize("seed", range(4))
def test_random_ticks_match_exact_arithmetic(world, loop, seed):
    rng = np.random.default_rng(seed)
    durations = rng.integers(1, 5, rng.integers(1, 6)).tolist()
    speeds = rng.integers(1, 9, 20)
    crowd = world.spawn_batch(20, mf.AnimatedSprite(flipbook(durations, loop, 3), autoplay="a", speed_scale=speeds / 4))
    elapsed = Fraction(0)
    changes = np.zeros(20, int)
    for sixtieths in rng.integers(0, 70, 40).tolist():
        world.step(dt=sixtieths / 60)
        elapsed += Fraction(sixtieths, 60)
        changes += (world.events(mf.FrameChanged).entity[:, None] == crowd).sum(axis=0)
        expected = [frame_at(durations, loop, elapsed * 3 * speed / 4) for speed in speeds.tolist()]
        assert list(zip(world.get(crowd, mf.AnimatedSprite).frame, changes, strict=True)) == expected


def test_one_long_tick_equals_many_short_ones():
    states = []
    for ticks in (1, 600):
        world = mf.World()
        sprite, log = watched(world, flipbook([0.01, 99], speed=25), autoplay="a")
        world.step(ticks, dt=10 / ticks)
        states.append((sprite.frame, round(sprite.frame_progress, 9), "".join(log)))
    assert states[0] == states[1] == (1, round(51.97 / 99, 9), "FLFFLFF")


def test_a_huge_delta_lands_right_with_capped_events(world):
    crowd = world.spawn_batch(100, mf.AnimatedSprite(flipbook(), autoplay="a"))
    world.step(dt=0.75 * 2**30 + 0.375)
    assert set(world.get(crowd, mf.AnimatedSprite).frame_progress) == {0.5}
    assert set(world.get(crowd, mf.AnimatedSprite).frame) == {1}
    assert 100 * 250 < len(world.events(mf.FrameChanged)) < 100 * 265


@pytest.mark.parametrize("follow_up", [lambda sprite: sprite.play("b"), lambda sprite: sprite.play_backwards()])
def test_a_finished_handler_can_start_another_clip(world, follow_up):
    frames = flipbook([1, 1], mf.Loop.NONE, name="b", frames=flipbook(loop=mf.Loop.NONE))
    sprite, log = watched(world, frames, autoplay="a")
    world.on(mf.AnimationFinished, lambda event: log.count("E") == 1 and follow_up(sprite))
    world.step(50)
    assert sprite.is_playing()
    assert log.count("E") == 1
    world.step(200)
    assert not sprite.is_playing()
    assert log.count("E") == 2
    assert sprite.get_playing_speed() == 0


def test_calls_take_arrays_across_tables(world):
    frames = flipbook([1, 1], name="b", frames=flipbook())
    crowd = world.spawn_batch(4, mf.AnimatedSprite(frames))
    world.add(crowd[1], mf.Rotation())
    world.get(crowd, mf.AnimatedSprite).play(
        ["a", "b", "b", "a"], [1, 2, -1, 0.5], from_end=[False, False, True, False]
    )
    assert world.events(mf.AnimationChanged).entity.tolist() == crowd[1:3].tolist()
    for (sprites,) in world.query(mf.AnimatedSprite):
        sprites[(sprites.animation == "a") & (sprites.get_playing_speed() < 1)].pause()
        sprites.speed_scale[:] *= 2
    world.step(dt=1 / 32)
    assert world.get(crowd, mf.AnimatedSprite).frame_progress.tolist() == [0.25, 0.5, 0.75, 0]


def test_editing_the_frames_reaches_the_sprites(world):
    frames = flipbook()
    sprite, _ = watched(world, frames, autoplay="a", frame=2)
    animation = frames.get_animation("a")
    animation.frames = animation.frames[:2]
    animation.speed = 8
    assert sprite.frame == 1
    world.step(dt=1 / 16)
    assert sprite.frame_progress == 0.5
    frames.rename_animation("a", "z")
    assert not sprite.is_playing()
    assert not frames.has_animation("a")
    assert sprite.get_rect()[2:] == (0, 0)
    sprite.play("z")
    frames.remove_animation("z")
    assert not sprite.is_playing()


def test_other_frames_stop_the_sprite_and_signal_last(world):
    frames = flipbook()
    sprite, log = watched(world, frames, autoplay="a", frame=1)
    sprite.frames = frames
    assert sprite.is_playing()
    sprite.frames = flipbook(name="other")
    assert sprite.animation == "other"
    assert sprite.autoplay == ""
    assert not sprite.is_playing()
    assert "".join(log) == "FAS"


def test_an_unknown_animation_is_refused(world):
    frames = flipbook(name="run")
    sprite, log = watched(world, frames, autoplay="run")
    for call in (
        lambda: sprite.play("rnu"),
        lambda: setattr(sprite, "animation", "rnu"),
        lambda: world.set(1, mf.AnimatedSprite, animation="rnu", frames=flipbook(name="run")),
        lambda: world.spawn(mf.AnimatedSprite(frames, autoplay="rnu")),
    ):
        with pytest.raises(KeyError, match="'rnu'; did you mean 'run'"):
            call()
    assert sprite.animation == "run"
    assert sprite.is_playing()
    assert log == []
    assert world.stats.entities == 1


def test_drawn_rectangles(world):
    frames = mf.SpriteFrames()
    frames.add_animation("a", plain(RED, 15, 8))
    flipped = world.spawn(mf.AnimatedSprite(frames, offset=(4, 0), flip_h=True))
    still = world.spawn(mf.Sprite(plain(RED, 30, 8), hframes=4, centered=False))
    assert world.get(flipped, mf.AnimatedSprite).get_rect() == (-3.5, -4, 15, 8)
    assert world.get(still, mf.Sprite).get_rect() == (0, 0, 7.5, 8)


def test_sheet_grid():
    grid = mf.SpriteSheetGrid((16, 16), margins=(2, 2), separation=(1, 1))
    assert grid.grid_size((100, 50)) == (5, 2)
    assert grid.grid_size((100, 17)) == (0, 0)
    assert grid.cell_rect((2, 1), span=(2, 1)) == (36, 19, 33, 16)
    assert [grid.cell_at((x, 20)) for x in (1, 2, 17.9, 18, 19)] == [(-1, -1), (0, 1), (0, 1), (-1, -1), (1, 1)]
    assert mf.SpriteSheetGrid.from_counts((86, 35), 5, 2, margins=(2, 2), separation=(1, 1)) == grid
    assert grid.regions((40, 50), row=1) == [(2, 19, 16, 16), (19, 19, 16, 16)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.add_animation("a"), "'a' is taken"),
        (lambda f: f.add_animation("b", noise(0, 4, 4), [(2, 0, 4, 4)]), r"\(2, 0, 4, 4\), which leaves <Texture 4x4>"),
        (lambda f: f.add_animation("b", noise(0, 4, 4), durations=[1, 2]), "1 frames but 2 durations"),
        (lambda f: f.add_animation("b", noise(0, 4, 4), speed=-1), "speed is -1"),
        (lambda f: mf.SpriteSheetGrid.from_counts((8, 8), 9, 1), "9 by 1 cells do not fit"),
        (lambda f: mf.World().spawn(mf.Sprite(noise(0, 4, 4), region=(0, 0, 5, 4))), "leaves <Texture 4x4>"),
        (lambda f: mf.Texture.from_array(np.zeros((4, 4, 4))), "float64; give uint8"),
        (lambda f: mf.Texture.load("nowhere.png"), "no image at nowhere.png"),
    ],
)
def test_bad_input(call, message):
    frames = flipbook()
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=message):
        call(frames)
    assert [animation.name for animation in frames.animations] == ["a"]


def test_a_handler_that_moves_rows_does_not_redirect_a_set(world):
    crowd = world.spawn_batch(3, mf.AnimatedSprite(flipbook(name="b", frames=flipbook())))
    world.on(mf.AnimationChanged, lambda event: world.add(event.entity, mf.Rotation()))
    world.set(crowd[0], mf.AnimatedSprite, animation="b", flip_h=True)
    assert world.get(crowd, mf.AnimatedSprite).flip_h.tolist() == [True, False, False]


def test_a_sprites_frame_and_region_are_checked_when_edited(world):
    sprite = world.get(world.spawn(mf.Sprite(plain(RED), hframes=2)), mf.Sprite)
    sprite.frame = 1
    sprite.region = (0, 0, 8, 8)
    for name, value in (("frame", 2), ("region", (9, 0, 8, 8))):
        with pytest.raises(ValueError, match=f"Sprite.{name} is"):
            setattr(sprite, name, value)
    assert sprite.frame == 1
    assert sprite.get_rect()[2] == 4


@pytest.mark.parametrize("dt", [0.1, 0.7])
def test_a_crowd_on_two_cores_steps_as_its_parts_do_alone(dt):
    count = 40_000
    rng = np.random.default_rng(0)
    speeds = rng.uniform(-3, 3, count)
    phases = rng.random(count)

    def played(rows):
        world = mf.World()
        sprite = mf.AnimatedSprite(flipbook(), playing=True, speed_scale=speeds[rows], frame_progress=phases[rows])
        sprites = world.spawn_batch(len(rows), sprite)
        world.step(3, dt=dt)
        changes = world.events(mf.FrameChanged)
        steps = np.bincount(np.searchsorted(sprites, changes.entity), minlength=len(rows))
        now = world.get(sprites, mf.AnimatedSprite)
        return np.column_stack([now.frame, now.frame_progress, steps])

    parts = np.concatenate([played(rows) for rows in np.split(np.arange(count), 4)])
    assert parts[:, 2].sum() > count // 2
    assert np.array_equal(played(np.arange(count)), parts)
