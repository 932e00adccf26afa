"""Works the editor's real interface offscreen, with the events that a window would send."""

from pathlib import Path

from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.app import App
from mainframe_ecs.systems.gpu.offscreen import Offscreen

LEFT = 1
RIGHT = 2
MIDDLE = 3
UNSEEN_RATIO = 0.25  # frames that no test looks at have fewer pixels, which a software adapter is slow to fill


class Operator:
    def __init__(self, path=None, size=(1400, 860)):
        self.editor = Editor()
        if path:
            self.editor.open(Path(path))
        self.app = App(self.editor, "rgba8unorm")
        self.shell = self.app.shell
        self._targets = {
            ratio: Offscreen(self.app.backend.device, (int(size[0] * ratio), int(size[1] * ratio)))
            for ratio in (1, UNSEEN_RATIO)
        }
        self._at = 0j
        self.wait(3)

    @property
    def world(self):
        return self.editor.document.world

    @property
    def undo_names(self):
        return [entry.name for entry in self.editor.document.history.done]

    def wait(self, frames=1, seconds=0.02, pixel_ratio=UNSEEN_RATIO):
        for _ in range(frames):
            self.app.frame(self._targets[pixel_ratio].texture, pixel_ratio, seconds)

    def picture(self):
        self.wait(2, pixel_ratio=1)
        return self._targets[1].pixels()

    def send(self, kind, **details):
        self.app.backend.handle({"event_type": kind, **details})
        self.wait()

    def place(self, where):
        if not isinstance(where, str):
            return where
        assert where in widgets.spots, f"{where!r} is not on screen, which has {list(widgets.spots)}"
        return sum(widgets.spots[where]) / 2

    def move(self, where):
        self._at = self.place(where)
        self.send("pointer_move", x=self._at.real, y=self._at.imag)

    def button(self, kind, button=LEFT):
        self.send(f"pointer_{kind}", x=self._at.real, y=self._at.imag, button=button)

    def drag(self, *path, button=LEFT, holding=(), lets_go=True):
        self.move(path[0])
        for key in holding:
            self.send("key_down", key=key)
        self.wait(seconds=0.5)  # or it would be a double click
        self.button("down", button)
        for where in path[1:]:
            self.move(where)
            self.wait()
        if lets_go:
            self.button("up", button)
            for key in holding:
                self.send("key_up", key=key)
            self.wait(2)

    def click(self, *targets, **options):
        for target in targets:
            self.drag(target, **options)

    def double_click(self, where):
        self.click(where)
        self.button("down")
        self.button("up")
        self.wait()

    def press(self, *keys):
        for kind, order in (("key_down", keys), ("key_up", keys[::-1])):
            for key in order:
                self.send(kind, key=key)
        self.wait()

    def type(self, text):
        self.send("char", data=str(text))
        self.press("Enter")
        self.wait(2)

    def enter(self, field, text):
        self.click(field, holding=["Control"])
        self.press("Control", "a")
        self.type(text)

    def cell(self, x, y):
        view = self.shell.view
        return view.board.corner + view.layer_to_view()(complex(*self.editor.layer.map_to_local((x, y))))

    def point(self, x, y):
        return self.shell.view.board.to_screen(complex(x, y))

    def tile(self, x, y):
        atlas = (self.shell.palette if self.shell.context.tab == "TileMap" else self.shell.tile_set_tab).atlas
        return sum(atlas._place_box((x, y))) / 2
