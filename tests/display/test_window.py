"""The loop's pacing, and a real window under Xvfb with real key and pointer events."""

import shutil
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
from kit import xy
from PIL import ImageGrab

import mainframe_ecs as mf
from mainframe_ecs.display.pacer import Pacer

GAME = """
import faulthandler, numpy as np, mainframe_ecs as mf
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang fails the test
world = mf.World()
world.spawn(mf.Sprite(mf.Texture.from_array(np.full((20, 20, 3), (40, 128, 200), np.uint8))), mf.Position((500, 0)))
world.spawn(mf.Camera(zoom=2), mf.Position((500, 0)))
world.input.bind("click", "MouseLeft")
world.input.bind("fail", "q")
world.input.bind("scale", "s")
world.input.bind("full", "f")

@world.system()
def report(world, dt):
    if world.tick == 30:
        print("ready", flush=True)
    if world.input.just_pressed("click"):
        print(world.input.pointer, world.viewport.window_size, flush=True)
    if world.input.just_pressed("scale"):
        world.viewport.content_scale, world.viewport.title = mf.ContentScale((150, 50)), "scaled"
        world.viewport.window_size = (600, 400)
    if world.input.just_pressed("full"):
        world.viewport.fullscreen, world.viewport.pointer_mode = True, mf.PointerMode.CONFINED
    assert not world.input.pressed("fail")

world.viewport.title, world.viewport.window_size = "under test", (200, 100)
mf.run(world, ticks=1800)
"""

LAWN = """
import numpy as np, mainframe_ecs as mf
world, tiles = mf.World(), mf.TileSet((16, 16))
art = np.random.default_rng(0).integers(256, size=(16, 16, 3), dtype=np.uint8)
world.spawn(layer := mf.TileMapLayer(tiles))
layer.fill_rect((-20, -20, 60, 60), tiles.add_atlas(mf.Texture.from_array(art)).create_tile((0, 0)))
world.after(0.5, lambda: print("ready", flush=True))
world.viewport.title, world.viewport.window_size = "lawn", (320, 288)
mf.run(world, ticks=1800)
"""

TWO_WORLDS = """
import numpy as np, mainframe_ecs as mf
menu, level = mf.World(), mf.World()
menu.viewport.title, menu.viewport.window_size = "menu", (200, 100)
menu.audio.play_music(mf.Sound(np.zeros(1000)))
menu.after(0.5, lambda: print("ready", flush=True))
menu.system()(lambda world, dt: world.input.just_pressed("go") and world.switch_to(level))
for world in (menu, level):
    world.input.bind("go", "Enter")

@level.system()
def report(world, dt):
    if world.tick == 0:
        keys = world.input
        print("level", keys.just_pressed("go"), keys.pressed("go"), world.viewport.window_size, flush=True)
    if world.input.just_released("go"):
        print("released", flush=True)
        world.quit()

print(mf.run(menu, ticks=1800) is level)
print(mf.run(mf.World(), ticks=5).tick)
"""


def test_positions_are_interpolated_between_ticks(world):
    mover = world.spawn(mf.Position())
    world.system()(lambda world, dt: world.set(mover, mf.Position((10 * (world.tick + 1), 0))))
    pacer = Pacer(world)
    pacer.advance(3.25 / 60)
    newcomer = world.spawn(mf.Position((7, 7)))
    assert pacer.positions().origins[[mover, newcomer]] == pytest.approx([22.5, 7 + 7j])
    assert xy(world, mover) == (30, 0)
    pacer.advance(100)
    assert world.tick == 3 + 15


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_no_display_is_explained(world, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(mf.DisplayError, match="no display"):
        mf.run(world)


def send(screen, steps, timeout=20):
    subprocess.run(["xdotool", *steps.split()], env=screen, check=True, timeout=timeout)


def test_a_real_window_shows_true_colours_and_takes_input(screen):
    def xdotool(*arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=screen, check=True, timeout=20)
        time.sleep(0.3)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", GAME], env=screen, **pipes) as game:
        assert game.stdout.readline() == "ready\n", game.stderr.read()
        xdotool("search", "--name", "under test", "windowmove", 0, 0, "windowsize", 300, 200, "windowfocus")
        xdotool("mousemove", 170, 90)
        xdotool("click", 1)
        assert game.stdout.readline() == "(510.0, -5.0) (300, 200)\n"
        shown = np.asarray(ImageGrab.grab((0, 0, 300, 200), xdisplay=screen["DISPLAY"]))
        expected = np.zeros((200, 300, 3))
        expected[80:120, 130:170] = (40, 128, 200)
        assert np.array_equal(shown, expected)
        xdotool("key", "s")
        xdotool("search", "--sync", "--name", "scaled", "mousemove", 380, 240)
        xdotool("click", 1)
        assert game.stdout.readline() == "(510.0, 5.0) (600, 400)\n"
        for hide_and_show in ("windowunmap", "windowmap", "windowfocus"):
            xdotool("search", "--name", "scaled", hide_and_show)
        xdotool("key", "f", "sleep", 1, "click", 1)
        assert game.stdout.readline().endswith("(1400, 900)\n")
        xdotool("key", "q")
        assert "system 'report'" in game.stderr.read()
    assert game.returncode == 1


def test_a_window_goes_on_after_a_frame_that_was_never_reported_as_shown(screen):
    game = """
import mainframe_ecs as mf
from rendercanvas.base import BaseRenderCanvas
finish = BaseRenderCanvas._finish_present
lost = []
BaseRenderCanvas._finish_present = lambda canvas, result: finish(canvas, result) if lost else lost.append(result)
print(mf.run(mf.World(), ticks=30).tick, len(lost))
"""
    result = subprocess.run([sys.executable, "-c", game], env=screen, capture_output=True, text=True, timeout=60)
    assert result.stdout == "30 1\n", result.stderr


def test_a_real_window_shows_an_opaque_layer_in_true_colours(screen):
    """A software adapter copies it to the window, whose channels may be in another order."""
    with subprocess.Popen([sys.executable, "-c", LAWN], env=screen, stdout=subprocess.PIPE, text=True) as game:
        assert game.stdout.readline() == "ready\n"
        send(screen, "search --name lawn windowmove 0 0 sleep 0.5")
        shown = np.asarray(ImageGrab.grab((0, 0, 320, 288), xdisplay=screen["DISPLAY"]))
        game.terminate()
    art = np.random.default_rng(0).integers(256, size=(16, 16, 3), dtype=np.uint8)
    assert np.array_equal(shown, np.tile(art, (18, 20, 1)))


def test_the_viewer_shows_a_file_and_can_be_dragged(screen, files):
    def shown():
        time.sleep(0.7)
        picture = np.asarray(ImageGrab.grab((0, 0, 1280, 720), xdisplay=screen["DISPLAY"]))
        return np.argwhere((picture != picture[0, 0]).any(axis=2))

    command = [sys.executable, "-m", "mainframe_ecs", "view", files / "tiled/art/sheet.png"]
    with subprocess.Popen(command, env=screen, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            steps = "search --sync --name sheet.png windowmove 0 0 windowfocus mousemove 600 300 sleep 2"
            send(screen, steps, timeout=30)
            before = next(pixels for _ in range(20) if len(pixels := shown()))
            steps = "mousedown 1 sleep 0.5 mousemove 620 330 sleep 0.5 mouseup 1"
            send(screen, steps, timeout=30)
            assert before[0].tolist() == [56, 32]
            assert shown()[0].tolist() == [86, 52]
        finally:
            viewer.terminate()


def test_the_editor_paints_in_a_window_and_keeps_the_work_when_it_is_killed(screen, content, tmp_path):
    pytest.importorskip("imgui_bundle")
    xdotool = partial(send, screen, timeout=60)
    environment = screen | {"MAINFRAME_ECS_AUTOSAVES": str(tmp_path / "kept")}
    with subprocess.Popen(
        [sys.executable, "-m", "mainframe_ecs", "edit", content / "tiles_2d.mscene"], env=environment
    ) as editor:
        try:
            xdotool("search --sync --name tiles_2d.mscene windowmove 0 0 windowfocus mousemove 600 300 sleep 1.5")
            xdotool("key d sleep 0.5 mousedown 3 sleep 0.5 mousemove 700 300 sleep 0.5 mouseup 3")
            xdotool("search --sync --name mscene.[*]")
        finally:
            editor.terminate()
    (copy,) = (tmp_path / "kept").glob("*.mscene")
    counts = [
        len(mf.load(each).find("Ground").get(mf.TileMapLayer).get_used_cells())
        for each in (content / "tiles_2d.mscene", copy)
    ]
    assert counts[0] - counts[1] in (7, 8)


def test_the_demo_runs_in_a_window_for_some_ticks(screen, tmp_path):
    command = [sys.executable, "-m", "mainframe_ecs", "demo", "--ticks", "20", "--screenshot", "last.png"]
    result = subprocess.run(command, env=screen, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert (result.returncode, "WASD" in result.stdout, (tmp_path / "last.png").exists()) == (0, True, True), (
        result.stderr
    )


def test_losing_the_focus_releases_keys_and_worlds_switch_and_quit(screen):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    xdotool = partial(send, screen)
    with subprocess.Popen([sys.executable, "-c", TWO_WORLDS], env=screen, **pipes) as game:
        try:
            assert game.stdout.readline() == "ready\n", game.stderr.read()
            xdotool("search --name menu windowmove 0 0 windowfocus mousemove 50 50 sleep 0.3 keydown Return")
            assert game.stdout.readline() == "level False True (200, 100)\n"
            root = subprocess.run(["xdotool", "search", "--maxdepth", "0", "--name", ""], env=screen, **pipes).stdout
            xdotool(f"mousemove 900 800 windowfocus {root.split()[0]}")
            assert game.stdout.readline() == "released\n"
            assert game.stdout.read() == "True\n5\n"
            assert game.wait(20) == 0
        finally:
            xdotool("keyup Return")
            game.kill()


KEYS = """
import mainframe_ecs as mf
world = mf.World()
world.viewport.title, world.viewport.window_size = "keys", (200, 100)
world.after(0.5, lambda: print("ready", flush=True))
for key in ("Shift", "NumpadAdd", "NumpadEnter"):
    world.input.bind(key, key)

@world.system()
def report(world, dt):
    if world.input.just_pressed("NumpadAdd"):
        print(world.input.pressed("Shift"), flush=True)
    if world.input.just_pressed("NumpadEnter"):
        world.quit()

mf.run(world, ticks=900)
"""


def test_a_real_window_takes_the_numpad_and_both_shift_keys(screen):
    with subprocess.Popen([sys.executable, "-c", KEYS], env=screen, stdout=subprocess.PIPE, text=True) as game:
        assert game.stdout.readline() == "ready\n"
        # X's key codes: 50 and 62 are the two Shifts, 86 and 104 the numpad's plus and Enter.
        steps = "search --name keys windowmove 0 0 windowfocus mousemove 50 50 sleep 0.3 keydown 50 key 62 sleep 0.2 "
        steps += "key 86 sleep 0.3 keyup 50 sleep 0.2 key 86 sleep 0.3"
        send(screen, steps)
        send(screen, "key 104")  # aimed at no window, as that may close before the key is up
        assert game.stdout.read() == "True\nFalse\n"


TYPING = """
import subprocess, sys, mainframe_ecs as mf
world = mf.World()
world.viewport.title, world.viewport.window_size = "typing", (200, 100)
# X's key codes for the places of Q, 2, Backspace, the dead circumflex and E, then a click, and AltGr with E.
steps = "search --name typing windowmove 0 0 windowfocus mousemove 9 9 sleep 0.3 key 24 11 22 34 26 click 1 key 108+26"
world.after(0.2, lambda: subprocess.run(["xdotool", *steps.split()]))  # all within one frame
strokes, keys = [], []
other = "import glfw; glfw.init(); print(ascii(glfw.get_clipboard_string(None).decode()), flush=True)"

@world.system()
def report(world, dt):
    global reader
    strokes.extend(world.input.keystrokes)
    keys.extend(world.input.just_pressed_keys)
    if world.tick == 0:
        print(ascii(world.input.clipboard), flush=True)
    if "€" in world.input.text:
        print(ascii(strokes), keys[:5], world.input.key_label("w"), flush=True)
        world.input.clipboard = "Zoë"
        reader = subprocess.Popen([sys.executable, "-c", other])
    if "€" in strokes and reader.poll() is not None:
        world.quit()

mf.run(world, ticks=1800)
"""


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="setxkbmap is not installed")
def test_a_real_window_types_french_in_order_and_shares_the_clipboard(screen):
    send(screen, "key Shift")  # the first key of xdotool's device resets the layout
    subprocess.run(["setxkbmap", "fr"], env=screen, check=True)
    try:
        command = [sys.executable, "-c", TYPING]
        result = subprocess.run(command, env=screen | {"LC_ALL": "C.UTF-8"}, capture_output=True, text=True, timeout=90)
    finally:
        subprocess.run(["setxkbmap", "us"], env=screen, check=True)
    strokes = ["a", "é", "Backspace", "ê", "€"]
    keys = ["q", "2", "Backspace", "[", "e"]
    assert result.stdout.splitlines() == ["''", f"{strokes!a} {keys} Z", ascii("Zoë")], result.stderr


INTERRUPTED = """
import signal, sys, mainframe_ecs as mf
world = mf.World()
world.viewport.window_size = (200, 100)

@world.system()
def interrupt(world, dt):
    if world.tick == 3:
        for _ in range(int(sys.argv[1])):
            signal.raise_signal(signal.SIGINT)
        print("finished the tick")

try:
    mf.run(world, ticks=900)
except KeyboardInterrupt:
    print("interrupted", world.tick < 20, signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


@pytest.mark.parametrize(("presses", "first"), [(1, "finished the tick\n"), (2, "")])
def test_ctrl_c_waits_for_the_end_of_the_frame_unless_it_comes_twice(screen, presses, first):
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # a background job has none
    command = [sys.executable, "-c", handler + INTERRUPTED, str(presses)]
    result = subprocess.run(command, env=screen, capture_output=True, text=True, timeout=100)
    assert (result.returncode, result.stdout) == (0, first + "interrupted True True\n"), result.stderr
