"""The component in docs/architecture.md, added to a copy of the engine exactly as that page says."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from folders import ROOT, SUPPORT

USE = """
import mainframe_ecs as mf
from editor_operator import Operator

def red_pixels(world):
    return int((mf.render(world, rect=(0, 0, 64, 16)) == (255, 0, 0, 255)).all(axis=2).sum())

world = mf.World()
bar = world.spawn(mf.Gauge(0.5), mf.Position((4, 4)), name="Bar")
assert red_pixels(world) == 16 * 4
assert world.items_at(world.canvas_transform(bar) @ (6, 6, 1)).tolist() == [bar]

before = world.state_hash()
snapshot = world.snapshot()
world.tween(bar, mf.Gauge, "fill", 0.25, 0.1)
world.step(10)
assert red_pixels(world) == 8 * 4
world.restore(snapshot)
assert world.state_hash() == before

mf.save(world, "bar.mscene")
operator = Operator("bar.mscene")
assert red_pixels(operator.world) == 16 * 4
operator.editor.select([operator.world.find("Bar")])
operator.wait(3)
operator.enter("Fill", 7)
assert operator.world.get(operator.world.find("Bar"), mf.Gauge).fill == 1
operator.editor.undo()
assert operator.world.get(operator.world.find("Bar"), mf.Gauge).fill == 0.5
"""


def test_two_files_and_a_registration_are_enough(tmp_path):
    pytest.importorskip("imgui_bundle")
    package = tmp_path / "mainframe_ecs"
    only_what_runs = shutil.ignore_patterns("__pycache__", "*.pyx", "*.pxd")
    shutil.copytree(ROOT / "mainframe_ecs", package, ignore=only_what_runs)
    for folder in ("components", "systems"):
        shutil.copytree(ROOT / folder, package / folder, ignore=only_what_runs)

    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    component, drawable, public_name, listing = re.findall(r"```py\n(.*?)```", page, re.DOTALL)
    (package / "components/canvas/gauge.py").write_text(component)
    (package / "systems/canvas/gauges.py").write_text(drawable)
    with (package / "__init__.pyi").open("a") as names:
        names.write(public_name)
    kinds = package / "systems/canvas/drawables.py"
    imported, appended = listing.splitlines()
    first = "        self += [TileLayers, AnimatedSprites, Sprites]\n"
    kinds.write_text(f"{imported}\n" + kinds.read_text().replace(first, f"{first}        {appended}\n"))

    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(SUPPORT)])}
    command = [sys.executable, "-W", "error::UserWarning", "-c", USE]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
