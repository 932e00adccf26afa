import subprocess
import sys
import time

from kit import BLUE, RED, block
from PIL import Image, ImageGrab

GAME = """
import faulthandler, sys, threading, mainframe_ecs as mf
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang fails the test
world = mf.World()
world.viewport.window_size = (64, 64)
world.spawn(mf.Sprite(mf.load("hero.png"), centered=False))
world.on(mf.FileChanged, lambda event: print(event.name, flush=True))
world.after(0.1, lambda: print(any("watcher" in each.name for each in threading.enumerate()), flush=True))
mf.run(world, ticks=int(sys.argv[1]))
"""


def is_on_screen(screen, color):
    return color[:3] in {each for _, each in ImageGrab.grab(xdisplay=screen["DISPLAY"]).getcolors()}


def test_a_saved_image_shows_in_a_real_window(screen, tmp_path):
    Image.fromarray(block(RED)).save(tmp_path / "hero.png")
    outside = {name: value for name, value in screen.items() if name != "PYTEST_CURRENT_TEST"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", GAME, "7200"], env=outside, cwd=tmp_path, **pipes) as game:
        try:
            assert game.stdout.readline() == "True\n"
            (tmp_path / "hero.png").write_bytes(b"\x89PNG")
            assert game.stderr.readline().startswith("Kept the old hero.png: ")
            assert is_on_screen(screen, RED)
            Image.fromarray(block(BLUE)).save(tmp_path / "hero.png")
            assert game.stdout.readline() == "hero.png\n"
            end = time.monotonic() + 20
            while not is_on_screen(screen, BLUE):
                assert time.monotonic() < end
                time.sleep(0.05)
        finally:
            game.kill()


def test_nothing_is_watched_under_pytest(screen, tmp_path):
    Image.fromarray(block(RED)).save(tmp_path / "hero.png")
    done = subprocess.run([sys.executable, "-c", GAME, "10"], env=screen, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "False\n"
