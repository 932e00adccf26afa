"""docs/tutorial.md, followed with the editor's real interface. `make test-package` covers its last step."""

import re
import sys
from contextlib import contextmanager

from editor_operator import RIGHT, Operator
from folders import ROOT

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.editor.game import import_game
from mainframe_ecs.systems.gpu.device import shared_device


@contextmanager
def editing(folder):
    """Start the editor as the tutorial's command does, and save the level at the end."""
    sys.modules.pop("game", None)
    game = import_game(str(folder / "game.py"))
    user = Operator()
    try:
        user.editor.game = game
        user.editor.open(folder / "level.mscene")
        user.wait(3)
        yield user
        user.press("Control", "s")
    finally:
        user.app.close()


def replace(file, old, new):
    text = file.read_text("utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), "utf-8")


def test_the_tutorial_can_be_followed(pytester, monkeypatch):
    monkeypatch.setattr(shared_device(), "is_software", False)  # or this long test would run twice
    text = (ROOT / "docs/tutorial.md").read_text("utf-8")
    walker, rules, prefabs, *more_tests = re.findall(r"```py\n(.*?)```", text, re.DOTALL)
    assert main(["new", "jumper"]) == 0
    folder = pytester.path / "jumper"

    with editing(folder) as user:
        user.click("Node Ground", user.tile(1, 0))
        user.drag(user.cell(2, 6), user.cell(4, 6))
        user.drag("File coin.mscene", user.point(30, 88), user.point(56, 88))

    replace(folder / "game.py", "if __name__", f"{walker}\n\nif __name__")
    replace(folder / "game.py", "(show_status)\n    return world", f"(show_status)\n{rules}    return world")

    with editing(folder) as user:
        user.click("Node Level")
        user.click(user.point(232, 148), button=RIGHT)
        user.click("Menu Add here", "Menu Gameplay", "New Enemy", "Add component")
        user.type("Walker")
        user.click("Menu Entity", "Save as prefab…")
        user.type("walker.mscene")

    game = sys.modules["game"]
    world = game.build()
    ground = world.get(world.find("Ground"), mf.TileMapLayer)
    assert ground.get_cell((3, 6)) == ground.get_cell((3, 10))
    assert world.count(game.Coin) == 6
    assert world.count(game.Walker) == 1
    world.step(600)
    assert not world.audio.played  # the walker stays behind its wall

    tests = folder / "test_game.py"
    replace(tests, 'PREFABS = {"@": "hero.mscene", "o": "coin.mscene"}\n', prefabs)
    tests.write_text("\n\n".join([tests.read_text("utf-8"), *more_tests]), "utf-8")
    pytester.runpytest_subprocess("jumper", "--update-pictures").assert_outcomes(passed=9)
