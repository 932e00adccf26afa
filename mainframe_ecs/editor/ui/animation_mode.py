"""The TileSet tab's Animation mode: the frames of one tile."""

from imgui_bundle import imgui

from mainframe_ecs.components.sprites.sheet_grid import Pair
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.sources import AtlasSource, TileSource, tiles_of
from mainframe_ecs.editor.tile_animations import TileAnimationTools
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_view import AtlasView, tile_picture
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import button, field, hint, tool

_PREVIEW = 96  # pixels a side
_LEAST = 0.01  # of a speed or a duration


class AnimationMode:
    title = "Animation"
    does = "Make a tile cycle through pictures of its source"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._added: list[Pair] | None = None  # by a drag with Shift

    def on_atlas(self, atlas: AtlasView, tools: TileSetTools, source: TileSource) -> None:
        if atlas.board.clicked():
            self._added = [] if imgui.get_io().key_shift else None
            if self._added is None and (under := atlas.tile_at(atlas.place)):
                self._editor.tiles = [Cell(source.id, *under)]
        if (coords := self._selected(source)) is None:
            return
        edits = TileAnimationTools(tools, source, coords)
        span = tiles_of(source).get(coords).span
        if self._added is not None:
            for place in atlas.places_dragged():
                frame = place if isinstance(source, AtlasSource) else atlas.tile_at(place)
                if frame and self._is_new(frame, self._added, span):
                    is_start = not self._added and frame == edits.animation.frames[-1]
                    self._added.append(frame)
                    if not is_start:
                        edits.add_frame(frame, merge="frames")
        atlas.mark([Cell(source.id, *coords)], widgets.WARNING)
        frames = edits.animation.frames if source.get_animation(coords) else ()
        for frame in dict.fromkeys(frames):
            if box := atlas.frame_box(frame, span):
                widgets.outline(box, widgets.WARNING)
                numbers = ", ".join(str(at) for at, each in enumerate(frames) if each == frame)
                atlas.caption((box[0] + (box[1] - box[0]).imag * 0.5j, box[1]), numbers)

    def options(self, tools: TileSetTools, source: TileSource) -> None:
        editor = self._editor
        if (coords := self._selected(source)) is None:
            return hint("Click the tile to animate.")
        edits = TileAnimationTools(tools, source, coords)
        imgui.dummy((_PREVIEW, _PREVIEW))
        widgets.picture(self._context.backend, tile_picture(source, coords, imgui.get_time()), widgets.note("Preview"))
        imgui.same_line()
        hint("Shift+click or Shift+drag in the atlas to add frames, in the order in which they play.")
        if button("Add next frame"):
            editor.do(edits.add_next_frame)
        if (animation := source.get_animation(coords)) is None:
            return
        imgui.same_line()
        if button("Remove animation"):
            return editor.do(edits.clear)
        if (speed := field("FPS", float(animation.speed), step=0.1)) is not None:
            editor.do(edits.set, "speed", max(speed, _LEAST), merge="speed")
        if (random_start := field("Random start", animation.random_start)) is not None:
            editor.do(edits.set, "random_start", random_start)
        widgets.tooltip("Put each cell at its own point of the cycle")
        imgui.separator()
        for at, frame in enumerate(animation.frames):
            if tool("trash", f"Remove frame {at}", "take it out of the cycle"):
                return editor.do(edits.remove_frame, at)
            imgui.dummy((imgui.get_frame_height(), imgui.get_frame_height()))
            cutout = tiles_of(source).cutout(frame, tiles_of(source).get(coords).span)
            widgets.picture(self._context.backend, cutout, widgets.note(f"Frame {at}"))
            imgui.same_line()
            if (duration := field(f"Duration {at}", animation.durations[at], step=0.02)) is not None:
                editor.do(edits.set_duration, at, max(duration, _LEAST), merge=("duration", at))
            widgets.tooltip("How many beats of the FPS it lasts")

    def _selected(self, source: TileSource) -> Pair | None:
        tiles = self._editor.tiles
        is_here = tiles and tiles[-1].source == source.id and source.has_tile(tiles[-1].atlas_coords)
        return tiles[-1].atlas_coords if is_here else None

    def _is_new(self, frame: Pair, added: list[Pair], span: Pair) -> bool:
        """A drag adds each picture once, and steps by the size of the tile."""
        return all(abs(frame[0] - x) >= span[0] or abs(frame[1] - y) >= span[1] for x, y in added)
