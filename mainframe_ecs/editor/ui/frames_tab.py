"""The SpriteFrames tab: the animations, and the frames of one."""

from imgui_bundle import imgui

from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteAnimation, SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.texture import Cutout
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.frames import FramesTools, Preview
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.resource_bar import resource_bar
from mainframe_ecs.editor.ui.slicer_dialog import SlicerDialog
from mainframe_ecs.editor.ui.widgets import field, gap, hint, panel, pressed, tool

_LIST = 250
_PREVIEW = 170


def _cutout(frame: SpriteFrame) -> Cutout:
    return Cutout(frame.texture, frame.region or (0, 0, *frame.texture.size))


class FramesTab:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.preview: Preview | None = None
        self.animation: SpriteAnimation | None = None
        self._frame = 0
        self._side = 64.0
        self._clipboard: SpriteFrame | None = None
        self._is_renaming = False

    def draw(self, tools: FramesTools, *, has_focus: bool) -> None:
        if self.preview is None or self.preview.sprite.frames is not tools.frames:
            self.preview = Preview(tools.frames)
        self.preview.advance(imgui.get_io().delta_time)
        self._choose(
            self.animation if self.animation in tools.frames.animations else next(iter(tools.frames.animations), None)
        )
        with panel("animations", (_LIST, 0)):
            resource_bar(self._context, tools.frames, self._use)
            self._animations(tools)
        imgui.same_line()
        if (animation := self.animation) is None or animation not in tools.frames.animations:
            return hint("Add an animation.")
        with panel("frames", (-_PREVIEW, 0)):
            self._toolbar(tools, animation, self.preview, has_focus)
            with panel("strip", padded=False):
                self._strip(tools, animation, self.preview)
        imgui.same_line()
        with panel("preview"):
            if animation.frames:
                at = self.preview.sprite.frame if self.preview.sprite.playing else self._frame
                imgui.text_disabled(f"Frame {min(at, len(animation.frames) - 1)}")
                imgui.dummy((_PREVIEW - 22, _PREVIEW - 22))
                widgets.picture(
                    self._context.backend,
                    _cutout(animation.frames[min(at, len(animation.frames) - 1)]),
                    widgets.note("Preview"),
                )

    def _use(self, frames: SpriteFrames) -> None:
        if entity := self._editor.entity:
            nodes.set_field(self._editor.document, entity, AnimatedSprite, "frames", frames)

    def _choose(self, animation: SpriteAnimation | None) -> None:
        if animation is not self.animation and self.preview:
            self._frame = 0
            self.preview.play(animation) if animation and self.preview.sprite.playing else self.preview.sprite.stop()
        self.animation = animation
        self._frame = max(min(self._frame, len(animation.frames) - 1 if animation else 0), 0)

    def _animations(self, tools: FramesTools) -> None:
        editor = self._editor
        animation = self.animation
        sprite = editor.document.component(editor.entity, AnimatedSprite)
        with editor.attempt():
            if tool("circle-plus", "Add animation", "add an empty one"):
                self._choose(tools.add())
        if tool("clone", "Duplicate animation", "add a copy of this one", enabled=bool(animation)):
            self._choose(tools.add(animation))
        self._is_renaming |= tool("pen", "Rename animation", "type its new name below", enabled=bool(animation))
        if tool("trash", "Delete animation", "remove it, with its frames", enabled=bool(animation)) and animation:
            editor.do(tools.delete, animation)
        autoplays = bool(sprite is not None and animation and sprite.autoplay == animation.name)
        if (
            tool(
                "circle-play",
                "Autoplay on load",
                "play this when the sprite is spawned",
                on=autoplays,
                enabled=bool(animation) and sprite is not None,
                inline=False,
            )
            and animation
        ):
            editor.do(
                nodes.set_field,
                editor.document,
                editor.entity,
                AnimatedSprite,
                "autoplay",
                "" if autoplays else animation.name,
            )
        with panel("names", (0, -86), padded=False):
            for each in tools.frames.animations:
                badge = f"  {widgets.icon('circle-play')}" * (sprite is not None and sprite.autoplay == each.name)
                if imgui.selectable(f"{each.name}{badge}##{each.name}", each is animation)[0]:
                    self._choose(each)
                widgets.note(f"Animation {each.name}")
        if animation and animation in tools.frames.animations:
            self._settings(tools, animation)

    def _settings(self, tools: FramesTools, animation: SpriteAnimation) -> None:
        widgets.label("Name")
        if self._is_renaming:
            imgui.set_keyboard_focus_here()
        name = widgets.text_once("Animation name", animation.name)
        self._is_renaming = False
        if name is not None:
            self._editor.do(tools.rename, animation, name)
        for title, setting in (("FPS", "speed"), ("Loop", "loop")):
            if (value := field(title, getattr(animation, setting), step=0.1)) is not None:
                self._editor.do(tools.set, animation, setting, value, merge=(animation, setting))

    def _toolbar(self, tools: FramesTools, animation: SpriteAnimation, preview: Preview, has_focus: bool) -> None:
        editor = self._editor
        at = self._frame
        any_frames = bool(animation.frames)
        for glyph, title in (("backward", "Play backwards"), ("play", "Play")):
            if tool(glyph, title, "preview it here, without changing the scene", enabled=any_frames):
                preview.play(animation, backwards=glyph == "backward")
        if tool("stop", "Stop", "end the preview", enabled=bool(preview.sprite.playing)):
            preview.sprite.stop()
        gap()
        if tool("file-circle-plus", "Add frames from files", "a frame for each picture"):
            self._context.pick_texture(
                "Add frames",
                lambda each: tools.insert(animation, len(animation.frames), [SpriteFrame(each)]),
                many=True,
            )
        if tool("table-cells", "Add frames from a sheet", "slice a picture, and choose its cells"):
            SlicerDialog.open(
                self._context, lambda slicer: tools.insert(animation, len(animation.frames), slicer.frames())
            )
        gap()
        if (
            tool("copy", "Copy frame", "copy the selected frame", key="Ctrl+C", enabled=any_frames)
            or (has_focus and pressed("c", ctrl=True))
        ) and any_frames:
            self._clipboard = animation.frames[at]
        if (
            tool("paste", "Paste frame", "put it after the selected one", key="Ctrl+V", enabled=bool(self._clipboard))
            or (has_focus and pressed("v", ctrl=True))
        ) and self._clipboard:
            editor.do(tools.insert, animation, at + 1, [self._clipboard])
        for glyph, title, to in (("arrow-left", "Move left", at - 1), ("arrow-right", "Move right", at + 1)):
            if tool(glyph, title, "or drag the frame", enabled=0 <= to < len(animation.frames)):
                editor.do(tools.move, animation, at, to)
                self._frame = to
        if (
            tool("trash", "Delete frame", "remove the selected frame", key="Del", enabled=any_frames)
            or (has_focus and pressed("delete"))
        ) and any_frames:
            editor.do(tools.remove, animation, at)
        gap()
        for glyph, title, factor in (
            ("magnifying-glass-minus", "Zoom out", 0.8),
            ("magnifying-glass-plus", "Zoom in", 1.25),
        ):
            if tool(glyph, title, "the size of the thumbnails", inline=factor < 1):
                self._side = min(max(self._side * factor, 48), 256)

    def _strip(self, tools: FramesTools, animation: SpriteAnimation, preview: Preview) -> None:
        if not animation.frames:
            return hint("Add frames from a sheet, or from files.")
        current = preview.sprite.frame if preview.sprite.playing else self._frame
        for at, frame in enumerate(animation.frames):
            imgui.begin_group()
            if widgets.thumbnail(self._context.backend, f"Frame {at}", _cutout(frame), self._side, at == current):
                self._frame = at
            self._drag_and_drop(tools, animation, at)
            imgui.get_window_draw_list().add_text(
                widgets.vec(widgets.spots[f"Frame {at}"][0] + 4 + 1j), widgets.packed(widgets.WHITE), str(at)
            )
            imgui.set_next_item_width(self._side)
            changed, duration = imgui.drag_float(
                f"##duration {at}", frame.duration, 0.02, 0.01, 1e4, "%.3gx", imgui.SliderFlags_.always_clamp
            )
            widgets.note(f"Duration {at}")
            widgets.tooltip("Duration: how many beats of the FPS it lasts. Drag, or double-click to type")
            if changed:
                self._editor.do(tools.set_duration, animation, at, round(duration, 3), merge=(animation, at))
            imgui.end_group()
            imgui.same_line(0, 10)
            if imgui.get_content_region_avail().x < self._side:
                imgui.new_line()

    def _drag_and_drop(self, tools: FramesTools, animation: SpriteAnimation, at: int) -> None:
        if imgui.begin_drag_drop_source():
            imgui.set_drag_drop_payload_py_id("frame", at)
            imgui.text_unformatted(f"Move frame {at}")
            imgui.end_drag_drop_source()
        if imgui.begin_drag_drop_target():
            if payload := imgui.accept_drag_drop_payload_py_id("frame"):
                self._editor.do(tools.move, animation, payload.data_id, at)
                self._frame = at
            imgui.end_drag_drop_target()
