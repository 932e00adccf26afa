"""Package the starter game, and play it in a window under Xvfb as a player would: elsewhere, and with no Python.

Usage: play_package.py FOLDER. What the folder holds is replaced.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab

MOST_BYTES = 140e6
PATIENCE = 60  # seconds
HERO = 250, 143, 92
BADGE = 10, 250, 130
# The starter finds its files from __file__, so this adds an image by a relative path, and a key that crashes.
ADDITIONS = """
def with_additions(world):
    world.spawn(mf.Sprite(mf.load("art/badge.png")), mf.Position((40, 40)))
    world.input.bind("crash", "x")
    world.system()(lambda world, dt: world.input.just_pressed("crash") and 1 / 0)
    return world


"""


def package(folder):
    game = folder / "jumper"
    command = [sys.executable, "-m", "mainframe_ecs"]
    subprocess.run([*command, "new", game], check=True)
    Image.new("RGB", (8, 8), BADGE).save(game / "art/badge.png")
    code, start, rest = (game / "game.py").read_text("utf-8").partition("if __name__")
    rest = rest.replace("build()", "with_additions(build())")
    (game / "game.py").write_text(code + ADDITIONS + start + rest, "utf-8")
    subprocess.run([*command, "package", game, "-o", folder / "made"], check=True)
    shutil.rmtree(game)
    return (folder / "made").rename(folder / "a player's földer")


def check_contents(package):
    size = sum(each.lstat().st_size for each in package.rglob("*"))
    assert size <= MOST_BYTES, f"the package has {size / 1e6:.0f} MB"
    licensed = {each.name.lower().replace("_", "-") for each in (package / "licenses").iterdir() if each.is_dir()}
    needed = {"python", "mainframe-ecs", "numpy", "wgpu", "glfw", "fontpkg-roboto", "freetype-py", "pyinstaller"}
    assert needed <= licensed, f"there is no licence of {needed - licensed}"
    assert not list(package.rglob("*readline*")), "it holds readline, which would put a game under the GPL"


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def play(program, home, display):
    def xdotool(steps):
        subprocess.run(["xdotool", *steps.split()], env=os.environ | {"DISPLAY": display}, check=True, timeout=PATIENCE)

    def screen():
        return np.asarray(ImageGrab.grab(xdisplay=display))

    def columns_of(color):
        return np.flatnonzero((screen() == color).all(axis=2).any(axis=0))

    def wait_for(what, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            assert game.poll() is None, f"the game ended before {what}"
            assert time.monotonic() < end, f"timed out before {what}"
            time.sleep(0.2)

    with running([program], cwd="/", env={"DISPLAY": display, "HOME": str(home), "PATH": ""}) as game:
        wait_for("the title screen's text", lambda: (screen() > 220).all(axis=2).sum() > 500)
        xdotool("mousemove 20 20 key Return")
        wait_for("the hero", lambda: len(columns_of(HERO)))
        assert len(columns_of(BADGE)), "the image from a file is not drawn"
        start = columns_of(HERO)[0]
        corner = screen()[:30, 1100:1270]
        xdotool("key F3 keydown Right")
        wait_for("the hero ran", lambda: columns_of(HERO).min(initial=10_000) in range(start + 100, 10_000))
        assert np.array_equal(screen()[:30, 1100:1270], corner), "F3 shows the overlay"
        Image.fromarray(screen()).save(home.parent / "played.png")
        xdotool("keyup Right key x")
        assert game.wait(PATIENCE) == 1
    assert "ZeroDivisionError" in (home / ".local/share/jumper/crash.log").read_text("utf-8")


def play_under_xvfb(program, home):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x720x24"]
    with running(command, stdout=subprocess.PIPE, text=True) as server:
        play(program, home, f":{server.stdout.readline().strip()}")


def main():
    folder = Path(sys.argv[1]).resolve()
    shutil.rmtree(folder, ignore_errors=True)
    made = package(folder)
    check_contents(made)
    play_under_xvfb(made / "jumper", folder / "home")
    print("The packaged game plays, and the crash above was asked for.")


if __name__ == "__main__":
    main()
