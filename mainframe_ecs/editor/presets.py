"""Ready-made entities for the Add menu. Each is plain components, with a picture to replace by the game's own."""

from collections.abc import Callable
from typing import NamedTuple

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.editor.examples import empty_frames, placeholder
from mainframe_ecs.state.scene import Scene


class Preset(NamedTuple):
    name: str
    glyph: str
    does: str
    components: Callable[[], list[object]]
    children: Callable[[], list[Scene]] = list
    is_placed: bool = True  # or else it has no place of its own, and stays at its parent's origin

    def scene(self) -> Scene:
        return Scene(self.name, self.components(), self.children())


def _player() -> list[object]:
    picture = placeholder((14, 22), (80, 160, 255), radius=6, has_eyes=True)
    return [mf.CharacterBody(), mf.Collider(mf.Capsule(7, 22)), mf.Sprite(picture)]


def _enemy() -> list[object]:
    picture = placeholder((16, 16), (235, 80, 80), radius=4, has_eyes=True)
    return [mf.CharacterBody(), mf.Collider(mf.Box((16, 16))), mf.Sprite(picture)]


def _coin() -> list[object]:
    return [mf.Area(), mf.Collider(mf.Circle(6)), mf.Sprite(placeholder((12, 12), (255, 210, 60), radius=6))]


def _lift() -> list[object]:
    path = mf.PathFollower(mf.PathCurve([(0, 0), (0, -64)]), speed=32, loop=mf.Loop.PING_PONG, rotates=False)
    return [mf.KinematicBody(), mf.Collider(mf.Box((48, 8))), mf.Sprite(placeholder((48, 8), (150, 165, 185))), path]


def _crate() -> list[object]:
    return [mf.RigidBody(), mf.Collider(mf.Box((16, 16))), mf.Sprite(placeholder((16, 16), (190, 135, 75)))]


def _ledge() -> list[object]:
    picture = placeholder((48, 6), (120, 190, 110))
    return [mf.StaticBody(), mf.Collider(mf.Box((48, 6)), one_way=True), mf.Sprite(picture)]


def _sparks() -> list[object]:
    fading = mf.Gradient([(1, 0.9, 0.4, 1), (1, 0.3, 0.1, 0)])
    return [mf.Particles(amount=24, direction=(0, -1), initial_velocity=(40, 80), gravity=(0, 98), color_ramp=fading)]


def _hud() -> list[Scene]:
    health = ui.Control(anchor=mf.Anchor.TOP_RIGHT, offsets=(-176, 20, -16, 36))
    return [
        Scene("Score", [ui.Label("Score: 0", size=24), ui.Control(offsets=(16, 12, 16, 12))]),
        Scene("Health", [ui.ProgressBar(1), health]),
    ]


def _sized(control: object, width: float, height: float) -> list[object]:
    return [control, ui.Control(min_size=(width, height))]


PRESETS = {
    "Gameplay": [
        Preset(
            "Player",
            "person",
            "A character that slides along walls, with a camera that follows it",
            _player,
            lambda: [Scene("Camera", [mf.Camera(zoom=2)])],
        ),
        Preset("Enemy", "ghost", "A character for your systems to steer", _enemy),
        Preset("Coin", "coins", "An area that reports what touches it", _coin),
        Preset("Lift", "elevator", "A platform that goes to and fro along a path, and carries its riders", _lift),
        Preset("Crate", "box", "A rigid body that falls and can be pushed", _crate),
        Preset("Ledge", "grip-lines", "A platform that can be jumped through from below", _ledge),
        Preset("Wall", "square", "An unseen solid box", lambda: [mf.StaticBody(), mf.Collider(mf.Box((64, 16)))]),
        Preset("Trigger", "expand", "An unseen area", lambda: [mf.Area(), mf.Collider(mf.Box((48, 48)))]),
        Preset(
            "Marker", "location-dot", "A point with a class and properties", lambda: [mf.MapObject(), mf.Position()]
        ),
    ],
    "Scenery": [
        Preset(
            "Animated sprite", "film", "A sprite with new, empty frames", lambda: [mf.AnimatedSprite(empty_frames())]
        ),
        Preset("Text", "font", "Words in the world", lambda: [mf.Text("Text")]),
        Preset("Light", "lightbulb", "A round light", lambda: [mf.PointLight(color=(1, 0.85, 0.6))]),
        Preset("Darkness", "moon", "Dims all that no light reaches", lambda: [mf.AmbientLight((0.45, 0.45, 0.6))]),
        Preset("Particles", "fire", "A fountain of sparks", _sparks),
        Preset("Sound", "volume-high", "Plays a sound from its place", lambda: [mf.SoundPlayer()]),
        Preset("Camera", "video", "Centres the game's view on itself", lambda: [mf.Camera()]),
        Preset(
            "Parallax",
            "mountain",
            "A group that scrolls at half the pace",
            lambda: [mf.Parallax((0.5, 0.5))],
            is_placed=False,
        ),
    ],
    "Interface": [
        Preset("HUD", "display", "A canvas that stays on the screen, with a score", lambda: [mf.CanvasLayer()], _hud),
        Preset("Label", "font", "Text that the layout places", lambda: [ui.Label("Label")]),
        Preset("Button", "hand-pointer", "Emits Pressed", lambda: [ui.Button("Button")]),
        Preset("Check box", "square-check", "Emits Toggled", lambda: [ui.CheckBox("Check box")]),
        Preset("Progress bar", "bars-progress", "Fills with its value", lambda: _sized(ui.ProgressBar(0.5), 160, 16)),
        Preset("Slider", "sliders", "Emits ValueChanged", lambda: _sized(ui.Slider(0.5), 160, 0)),
        Preset("Text field", "i-cursor", "A line that the player types in", lambda: _sized(ui.TextField(), 160, 0)),
        Preset("Picture", "image", "A texture that the layout places", lambda: _sized(ui.TextureRect(), 32, 32)),
        Preset("Panel", "window-maximize", "A background for its children", lambda: _sized(ui.Panel(), 160, 96)),
        Preset("Row", "table-columns", "Puts its children side by side", lambda: _sized(ui.Row(), 32, 32)),
        Preset("Column", "table-list", "Puts its children one under another", lambda: _sized(ui.Column(), 32, 32)),
    ],
}
