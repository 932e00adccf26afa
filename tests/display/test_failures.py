"""Displays, adapters and windows that fail, or that are not as a developer's own."""

import os
import shutil
import subprocess
import sys

import pytest

from mainframe_ecs.commands import doctor
from mainframe_ecs.display import screen as screens

START = """
import sys, numpy as np, mainframe_ecs as mf
world = mf.World()
world.viewport.window_size = (64, 64)
"""
CATCH = """
try:
    mf.run(world, ticks=1)
except mf.DisplayError as error:
    print(isinstance(error, mf.AdapterError), error)
"""


def output(environment, code, *arguments):
    command = [sys.executable, "-c", START + code, *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=100)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def dead_display(screen):
    """The display of a server that has been started here and has ended."""
    command = ["Xvfb", f":{700 + os.getpid() % 9000}", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        number = int(server.stdout.readline())
        server.terminate()
    return screen | {"DISPLAY": f"unix:{number}"}


def test_a_dead_server_is_a_display_error_and_the_demo_plays_its_script(dead_display, tmp_path):
    assert output(dead_display, CATCH).startswith("False the display does not answer (")
    command = [sys.executable, "-m", "mainframe_ecs", "demo", "--ticks", "3"]
    result = subprocess.run(command, env=dead_display, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert "so this is a scripted run.\nPlayed 3 ticks" in result.stdout, result.stderr
    assert len(list(tmp_path.glob("*.png"))) == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("import glfw; glfw.create_window = lambda *_: None", "False the window could not be opened"),
        ("sys.modules['glfw'] = None", "False GLFW could not be loaded"),
        ("import wgpu; wgpu.GPUCanvasContext.get_preferred_format = fail", "cannot draw in the window (too old)"),
        ("import wgpu; wgpu.gpu.request_adapter_sync = fail", "True no graphics adapter was found (too old)"),
        ("from wgpu.backends.wgpu_native import GPUAdapter as A; A.request_device_sync = fail", "started (too old)"),
    ],
)
def test_each_failure_to_open_a_window_is_a_display_error_with_its_cause(screen, fault, message):
    assert message in output(screen, f"def fail(*_, **__): raise RuntimeError('too old')\n{fault}{CATCH}")


def test_a_covered_window_plays_on_and_can_end(screen):
    code = """
import wgpu, rendercanvas.contexts
def covered(self):
    raise wgpu.DrawCancelled("Occluded")
rendercanvas.contexts.WgpuContext.get_current_texture = covered
world.after(0.2, world.quit)
print(mf.run(world).has_quit, mf.run(mf.World(), ticks=3).tick)
"""
    assert output(screen, code) == "True 3\n"


def test_a_window_goes_on_with_a_new_device_when_one_is_lost(screen):
    code = """
from PIL import ImageGrab
from mainframe_ecs.systems.gpu.device import shared_device
world.spawn(mf.Sprite(mf.Texture(np.full((64, 64, 3), (40, 128, 200), np.uint8)), centered=False))
def count():
    print((np.asarray(ImageGrab.grab()) == (40, 128, 200)).all(axis=2).sum())
def lose():
    shared_device().gpu.destroy()
    world.spawn(mf.Sprite(mf.Texture(np.zeros((32, 64), np.uint8)), centered=False))
world.after(0.5, lose)
world.after(1.5, count)
mf.run(world, ticks=100)
"""
    assert output(screen, code) == f"{64 * 32}\n"


def test_a_renderer_goes_on_with_a_new_device_when_one_is_lost():
    code = """
from mainframe_ecs.systems.gpu.device import shared_device
world.spawn(mf.Sprite(mf.Texture(np.full((4, 4), 255, np.uint8)), centered=False))
renderer = mf.Renderer((8, 8))
for draw in (renderer.render, renderer.render, mf.render):
    print((draw(world)[..., 3] > 0).sum())
    shared_device().gpu.destroy()
"""
    assert output(os.environ, code) == "16\n" * 3


@pytest.mark.skipif(not shutil.which("xprop"), reason="xprop is not installed")
@pytest.mark.parametrize(("dpi", "size"), [(96, (1400, 860)), (144, (933, 600))])
def test_a_window_never_opens_larger_than_the_screen(screen, dpi, size):
    setting = ["xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", f"Xft.dpi: {dpi}"]
    code = "world.viewport.window_size = (1500, 860)\nprint(mf.run(world, ticks=10).viewport.window_size)"
    subprocess.run(setting, env=screen, check=True)
    try:
        assert output(screen, code) == f"{size}\n"
    finally:
        subprocess.run(["xprop", "-root", "-remove", "RESOURCE_MANAGER"], env=screen, check=True)


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="setxkbmap is not installed")
@pytest.mark.parametrize(
    ("layout", "keys"), [("us", "qazym;1"), ("de", "qayzmö1"), ("fr", "aqwy,m1"), ("ru", "qazym;1")]
)
def test_shortcuts_follow_the_layouts_letters(screen, layout, keys):
    code = """
from mainframe_ecs.components.input.layout import key_in_layout
from mainframe_ecs.display.keyboard import glfw_name
from mainframe_ecs.display.screen import start_glfw
start_glfw()
print("".join(key_in_layout(place, glfw_name) for place in "qazym;1"), key_in_layout("Tab", glfw_name))
"""
    subprocess.run(["setxkbmap", layout], env=screen, check=True)
    try:
        assert output(screen, code) == f"{keys} Tab\n"
    finally:
        subprocess.run(["setxkbmap", "us"], env=screen, check=True)


def test_a_real_wheel_gives_every_notch(screen):
    code = """
import subprocess
world.viewport.title = "wheel"
world.input.bind("up", "WheelUp")
seen = np.zeros(3)
steps = "xdotool search --name wheel windowmove 0 0 mousemove 9 9 sleep 0.2 click --repeat 3 --delay 1 4 click 7"
world.after(0.2, lambda: subprocess.run(steps.split()))
world.system()(lambda world, dt: seen.__iadd__([*world.input.wheel, world.input.just_pressed("up")]))
mf.run(world, ticks=70)
print(seen.tolist())
"""
    assert output(screen, code) == "[1.0, 3.0, 3.0]\n"


def test_doctor_names_a_gamepad_that_glfw_does_not_know(monkeypatch):
    glfw = pytest.importorskip("glfw")
    monkeypatch.setattr(screens, "start_glfw", lambda: None)
    monkeypatch.setattr(screens, "describe_screen", lambda: "8x8")
    monkeypatch.setattr(glfw, "joystick_present", {2, 5}.__contains__)
    monkeypatch.setattr(glfw, "joystick_is_gamepad", {2}.__contains__)
    monkeypatch.setattr(glfw, "get_joystick_name", {2: b"Plain Pad", 5: b"Odd Pad"}.get)
    monkeypatch.setattr(glfw, "get_joystick_guid", lambda number: b"%032d" % number)
    _, known, unknown = doctor._display()
    assert known == ("gamepads", "Plain Pad", "")
    assert unknown.found == f"Odd Pad ({5:032})"
    assert "add_gamepad_mappings" in unknown.cure
