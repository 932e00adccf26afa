"""One entity among few and among many, through the editor's whole frame. Only the GPU's own drawing is left out."""

import itertools

import pytest
from wgpu.utils.imgui import ImguiWgpuBackend

import mainframe_ecs as mf
from mainframe_ecs.editor.examples import placeholder
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.app import SIZE, App
from mainframe_ecs.systems.gpu.offscreen import Offscreen
from mainframe_ecs.systems.gpu.painter import Painter

COUNTS = (50, 5000)
ROUNDS = 11
APART = 48  # pixels
PIXEL_RATIO = 0.125  # the target is only cleared, which a software adapter does on the CPU


def level(count):
    """Return a block of named coins, twice as wide as it is high."""
    picture = placeholder((12, 12), (255, 210, 60), radius=6)
    rows = round((count / 2) ** 0.5)
    coins = [
        mf.Scene(
            f"Coin {x} {y}",
            [mf.Area(), mf.Collider(mf.Circle(6)), mf.Sprite(picture), mf.Position((x * APART, y * APART))],
        )
        for y in range(rows)
        for x in range(2 * rows)
    ]
    return mf.Scene("Level", [mf.Position()], coins)


class Designer:
    def __init__(self, count, zoom):
        self.editor = Editor()
        self.editor.new(level(count))
        self.app = App(self.editor, "rgba8unorm", recovers=False)
        self.target = Offscreen(self.app.backend.device, tuple(int(each * PIXEL_RATIO) for each in SIZE))
        self.frames(3)
        self.board = self.app.shell.view.board
        self.board.zoom = zoom
        self.board.offset = 40 + 40j
        self.frames(2)

    def frames(self, count):
        for _ in range(count):
            self.app.frame(self.target.texture, PIXEL_RATIO, 0.2)

    def send(self, kind, at):
        self.app.backend.handle({"event_type": f"pointer_{kind}", "x": at.real, "y": at.imag, "button": 1})
        self.frames(1)

    def click(self, at):
        for kind in ("move", "down", "up"):
            self.send(kind, at)

    def drag(self, start, travel):
        self.send("move", start)
        self.send("down", start)
        for step in range(1, 9):
            self.send("move", start + travel * step / 8)
        self.send("up", start + travel)


def select(designer):
    places = itertools.cycle([designer.board.to_screen(APART * complex(column, 2)) for column in (2, 4)])
    return lambda: designer.click(next(places))


def drag(designer):
    start = designer.board.to_screen(APART * (2 + 2j))
    designer.editor.select([designer.editor.document.world.find("Coin 2 2")])
    travel = 27 + 27j
    trips = itertools.cycle([(start, travel), (start + travel, -travel)])
    return lambda: designer.drag(*next(trips))


def edit(designer):
    designer.click(designer.board.to_screen(APART * (2 + 2j)))
    fields = [sum(widgets.spots[name]) / 2 for name in ("Radius", "Hframes")]
    trips = itertools.cycle([(at, travel) for travel in (24, -24) for at in fields])
    return lambda: designer.drag(*next(trips))


@pytest.mark.parametrize(
    ("name", "work", "zoom"),
    [
        ("select", select, 2),
        ("select in a crowd", select, 0.53),
        ("drag", drag, 2),
        ("drag in a crowd", drag, 0.53),
        ("edit", edit, 2),
        ("drag afar", drag, 0.125),
    ],
)
def test_one_entity(race, monkeypatch, name, work, zoom):
    """At a zoom of 2 both views have as many coins in them, and from afar each has its whole level.

    In a crowd, the larger level has some hundreds of outlines in view.
    """
    designers = [Designer(count, zoom) for count in COUNTS]
    sides = {f"editor {name} {count}": (work(each), 4) for count, each in zip(COUNTS, designers, strict=True)}
    monkeypatch.setattr(Painter, "draw", lambda *arguments: None)
    monkeypatch.setattr(ImguiWgpuBackend, "render", lambda *arguments: None)
    race(sides, rounds=ROUNDS)
    for each in designers:
        assert each.editor.document.world.name(each.editor.entity) == ("Coin 4 2" if work is select else "Coin 2 2")
        assert len(each.editor.document.history.done) == (0 if work is select else 4 * ROUNDS)
        each.editor.document.history.mark_saved()
        each.app.close()
