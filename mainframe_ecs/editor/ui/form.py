"""Rows for a value of any type. A value is never changed in place: an edit hands a new one to `assign`."""

import dataclasses
from collections.abc import Callable
from enum import Enum
from functools import partial
from pathlib import Path, PurePath
from typing import Any, Literal, get_args, get_origin

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.particles.ramps import Gradient, Ramp
from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.schema.annotations import Entity, bare
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.schema.schema import Nature, schema_of
from mainframe_ecs.components.sound.sound import SUFFIXES as SOUNDS, Sound
from mainframe_ecs.components.textures.texture import Texture, require_drawable
from mainframe_ecs.components.ui.theme import Theme
from mainframe_ecs.editor import examples, nodes
from mainframe_ecs.editor.examples import SHAPES, example_for, is_optional, options_of
from mainframe_ecs.editor.folders import FONTS
from mainframe_ecs.editor.grips import shape_path
from mainframe_ecs.editor.kinds import editable_fields_of, label_of
from mainframe_ecs.editor.transforms import is_smooth, with_points
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.dialogs import IMAGES
from mainframe_ecs.editor.ui.fields import about, is_vector, plain_row
from mainframe_ecs.editor.ui.ramps import ramp_rows
from mainframe_ecs.editor.ui.widgets import beside, words
from mainframe_ecs.formats.loading import EDITABLE
from mainframe_ecs.state.foreign import Foreign

Assign = Callable[[Any], object]
_SUFFIXES: dict[type, tuple[str, ...]] = {Texture: IMAGES, Sound: tuple(SOUNDS), Font: FONTS}
_VALUES = (Theme, PathCurve)  # resources that never change, so that an edit makes another
_NEW_PROPERTIES = {
    "Text": "",
    "Whole number": 0,
    "Number": 0.0,
    "Flag": False,
    "Colour": (1.0,) * 4,
    "Entity": Entity(0),
}
_MOST_ITEMS = 64  # of a list, which are drawn at once
_DEEPEST = 6  # a game's objects may hold each other


class Form:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._depth = 0
        self._new_key = ""
        self._picking_for = 0  # the imgui id of the row that waits for an entity

    def row(self, title: str, spec: Field, value: Any, assign: Assign) -> None:
        def give(new: Any) -> None:
            self._editor.do(assign, new)

        with widgets.scope(title):
            self._row(title, spec, value, give, assign)

    def _row(self, title: str, spec: Field, value: Any, give: Assign, assign: Assign) -> None:
        """`give` reports an error in the status line. A file dialog shows that of `assign` itself."""
        hint = bare(spec.hint)
        kind = type(value) if value is not None else options_of(hint)[0]
        if spec.is_entity or hint is Entity or isinstance(value, Entity):
            self._entity(title, spec, value, give)
        elif isinstance(kind, type) and issubclass(kind, Resource) and kind not in _VALUES:
            self._resource(title, spec, value, kind, assign)
        elif Shape in options_of(spec.hint) and len(options_of(spec.hint)) > 1 and not is_optional(spec):
            self._shapes(title, value, give)
        elif value is None:
            self._absent(title, spec, give)
        elif examples.is_unlimited_by_default(spec):
            self._limit(title, spec, value, give)
        elif not self._plain(title, spec, value, give):
            self._compound(title, spec, value, give)
        if kind in _VALUES:
            self._file_of(title, value, kind, assign)

    def _file_of(self, title: str, value: Any, kind: type, assign: Assign) -> None:
        if widgets.button(f"Load {title.lower()}…", wide=True):
            self._choose_file(kind, assign)
        if file := self._context.dropped_file():
            self._editor.do(self._use_file, kind, assign, file)
        if value is not None and value.path:
            widgets.hint(f"Linked to {value.path.name}. A change here makes a copy in the scene.")

    def _plain(self, title: str, spec: Field, value: Any, give: Assign) -> bool:
        """Draw a value that fits one row, and return whether it was one."""
        plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        plain = tuple(plain) if isinstance(value, np.ndarray) and value.ndim else plain
        hint = bare(spec.hint)
        if hint is float and type(plain) is int:  # as in `speed: float = 2`
            plain = float(plain)
        elif type(plain) is tuple and is_vector(plain) and int not in get_args(hint) and spec.hint and not spec.shape:
            plain = tuple(map(float, plain))
        is_list = ... in get_args(hint) or hasattr(value, "_make")
        if not (isinstance(plain, bool | int | float | str | Enum | PurePath) or (is_vector(plain) and not is_list)):
            return False
        with widgets.narrowed(tools := int(is_optional(spec))):
            choices = get_args(hint) if get_origin(hint) is Literal else ()
            if plain in choices:
                new = widgets.field(title, str(plain), options=list(map(str, choices)))
                new = None if new is None else next(each for each in choices if str(each) == new)
            elif isinstance(plain, PurePath) or (type(plain) is str and self._depth):
                widgets.label(title)
                new = widgets.text_once(title, str(plain))
                new = None if new is None else type(plain)(new)
            else:
                new = plain_row(title, spec, plain)
        if new is not None:
            give(np.array(new, value.dtype) if isinstance(value, np.ndarray) else new)
        if tools and beside("xmark", f"Clear {title}", "leave it unset"):
            give(None)
        return True

    def _absent(self, title: str, spec: Field, give: Assign) -> None:
        widgets.label(title)
        if imgui.button("Not set", (-1, 0)):
            if (value := example_for(spec)) is None:
                self._editor.problem = f"{title} holds something that only the game's code can make"
            else:
                give(value)
        widgets.note(title)
        widgets.tooltip(". ".join(filter(None, (about(spec), "Click to set it"))))

    def _limit(self, title: str, spec: Field, value: Any, give: Assign) -> None:
        """A limit that is too far away to matter shows as a box that is not checked."""
        is_limited = not np.array_equal(value, spec.default)
        if (limits := widgets.field(f"Has {title.lower()}", is_limited)) is not None:
            give(examples.first_limit(spec, self._context.view_rect) if limits else spec.default)
        elif is_limited:
            self._plain(title, spec, value, give)

    def _entity(self, title: str, spec: Field, value: int | None, give: Assign) -> None:
        document = self._editor.document
        tools = self._editor.tools
        is_set = bool(value and document.world.is_alive(value) and document.is_in_scene(value))
        is_waiting = tools.picking is not None and self._picking_for == imgui.get_id("pick")
        text = "Click one…" if is_waiting else label_of(document, value) if value and is_set else "None"
        with widgets.narrowed(1):
            widgets.label(title)
            with widgets.lit(is_waiting):
                if imgui.button(f"{widgets.icon('crosshairs')}  {text}###pick", (imgui.calc_item_width(), 0)):
                    tools.picking = None if is_waiting else lambda entity: give(Entity(entity))
                    self._picking_for = imgui.get_id("pick")
        widgets.note(title)
        widgets.tooltip(". ".join(filter(None, (spec.description, "Click here and then an entity, or drop one here"))))
        if (dropped := widgets.dropped("node")) is not None:
            give(Entity(dropped))
        if beside("xmark", f"Clear {title}", "refer to no entity", enabled=is_set):
            give(None if is_optional(spec) and not spec.is_entity else Entity(0))

    def _resource(self, title: str, spec: Field, value: Any, kind: type, assign: Assign) -> None:
        can_be_new = examples.can_make(kind)
        can_be_cleared = is_optional(spec) and value is not None
        path = getattr(value, "path", None)
        with widgets.narrowed(can_be_new + can_be_cleared):
            widgets.label(title)
            width = imgui.calc_item_width()
            text = path.name if path else "Choose…" if value is None else "In the scene"
            is_pictured = isinstance(value, Texture)
            if imgui.button("     " * is_pictured + widgets.shortened(text, width - 8 - 22 * is_pictured), (width, 0)):
                self._choose_file(kind, assign)
        low, high = widgets.note(title)
        if file := self._context.dropped_file():
            self._editor.do(self._use_file, kind, assign, file)
        widgets.tooltip(". ".join(filter(None, (str(path or ""), "Click to use one from a file, or drop a file here"))))
        if is_pictured:
            widgets.swatch(self._context.backend, value, (low + 3 + 3j, low + ((high - low).imag - 3) * (1 + 1j)))
        if can_be_new and beside("circle-plus", f"New {title.lower()}", "use a new, empty one"):
            self._editor.do(assign, examples.new_resource(spec, kind))
        if can_be_cleared and beside("xmark", f"Clear {title}", "use none"):
            self._editor.do(assign, None)
        if isinstance(value, Material):
            with widgets.indented():
                self.material(value, partial(self._editor.do, assign))

    def _choose_file(self, kind: type, assign: Assign) -> None:
        suffixes = _SUFFIXES.get(kind, EDITABLE)
        self._context.dialogs.pick_file(f"Choose a {kind.__name__}", suffixes, partial(self._use_file, kind, assign))

    def _use_file(self, kind: type, assign: Assign, path: Path) -> None:
        loaded = self._editor.resources.load(path)
        if not isinstance(loaded, kind):
            raise ValueError(f"{path.name} holds no {kind.__name__}; choose another file")
        assign(require_drawable(loaded) if isinstance(loaded, Texture) else loaded)

    def material(self, material: Material, give: Assign | None) -> None:
        """A material is shared, so its settings change in place. Its shader is fixed, so another makes a new one."""
        document = self._editor.document

        for name, spec in editable_fields_of(Material).items():
            assign = partial(nodes.set_setting, document, material, name, merge=(material, name))
            self.row(words(name), spec, getattr(material, name), assign)
        for name, value in material.uniforms.items():
            self.row(words(name), Field(name), value, partial(nodes.set_uniform, document, material, name))
        if give and widgets.branch("Shader"):
            source = material.shader or examples.PLAIN_SHADER
            typed = imgui.input_text_multiline("##shader", source, (-1, 160))[1]
            widgets.note("Shader source")
            if imgui.is_item_deactivated_after_edit() and typed != source:
                settings: dict[str, Any] = {"blend": material.blend, "unshaded": material.unshaded}
                self._editor.do(lambda: give(Material(typed or None, uniforms=dict(material.uniforms), **settings)))

    def _shapes(self, title: str, value: Any, give: Assign) -> None:
        """A collider has one shape, or a tuple of them."""
        shapes = (value,) if isinstance(value, Shape) else tuple(value)

        def store(at: int, *new: Shape) -> None:
            changed = *shapes[:at], *new, *shapes[at + 1 :]
            give(changed[0] if len(changed) == 1 else changed)

        for at, shape in enumerate(shapes[:_MOST_ITEMS]):
            with widgets.scope(at):
                name = f"{title} {at + 1}" if at else title
                with widgets.narrowed(1):
                    self._shape_kind(name, shape, partial(store, at))
                if beside("trash", f"Remove {name}", "take this shape out"):
                    store(at)
                self._parts(shape, partial(store, at))
        if widgets.button("Add shape", wide=True):
            store(len(shapes), examples.example_of(Shape))

    def _shape_kind(self, title: str, shape: Shape, give: Assign) -> None:
        names = [each.__name__ for each in SHAPES]
        if (name := widgets.field(title, type(shape).__name__, options=names)) not in (None, type(shape).__name__):
            path = shape_path(shape)
            low = complex(path.real.min(), path.imag.min())
            high = complex(path.real.max(), path.imag.max())
            give(examples.shape_in_box(SHAPES[names.index(name)], low, high))

    def _compound(self, title: str, spec: Field, value: Any, give: Assign) -> None:
        schema = schema_of(type(value))
        is_record = hasattr(value, "_make") or (schema.nature is Nature.OBJECT and dataclasses.is_dataclass(value))
        is_list = not is_record and isinstance(value, list | tuple | set | frozenset | np.ndarray)
        is_known = is_record or is_list or isinstance(value, dict | PathCurve)
        if not is_known or self._depth > _DEEPEST or isinstance(value, Foreign):
            widgets.label(title)
            return widgets.hint("Set by the game's code")
        with widgets.narrowed(tools := int(is_optional(spec))):
            if isinstance(value, Shape):
                self._shape_kind(title, value, give)
                is_open = True
            else:
                count = len(value) if is_list or isinstance(value, dict) else None
                is_open = widgets.branch(title, count=count, is_open=count is None or count <= 8)
        if tools and beside("xmark", f"Clear {title}", "leave it unset"):
            give(None)
        if not is_open:
            return None
        if isinstance(value, Ramp | Gradient):
            with widgets.indented():
                return ramp_rows(title, value, lambda make: self._editor.do(lambda: give(make())))
        return self._parts(value, give, spec)

    def _parts(self, value: Any, give: Assign, spec: Field | None = None) -> None:
        self._depth += 1
        with widgets.indented():
            if isinstance(value, PathCurve):
                self._curve(value, give)
            elif isinstance(value, dict):
                self._entries(spec or Field(), value, give)
            elif isinstance(value, list | tuple | set | frozenset | np.ndarray) and not hasattr(value, "_make"):
                self._items(spec or Field(), value, give)
            else:
                for name, own in editable_fields_of(type(value)).items():
                    assign = _through(partial(nodes.with_attribute, value, name), give)
                    self.row(words(name), own, getattr(value, name, None), assign)
        self._depth -= 1

    def _curve(self, curve: PathCurve, give: Assign) -> None:
        rounds = bool(curve.handles_out.any())
        if (closed := widgets.field("Closed", curve.closed)) is not None:
            give(PathCurve(curve.points, closed=closed, smooth=rounds))
        if (smooth := widgets.field("Smooth", rounds and is_smooth(curve))) is not None:
            give(PathCurve(curve.points, closed=curve.closed, smooth=smooth))
        points = tuple(map(tuple, curve.points.tolist()))
        spec = Field("points", unit="pixels", hint=tuple[tuple[float, float], ...])
        self.row("Points", spec, points, lambda new: give(with_points(curve, np.array(new))))

    def _items(self, spec: Field, value: Any, give: Assign) -> None:
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)
        hints = examples.item_hints(spec.hint)
        is_fixed = isinstance(value, np.ndarray) or len(hints) > 1

        def store(at: int, *new: Any) -> None:
            changed = [*items[:at], *new, *items[at + 1 :]]
            give(np.array(changed, value.dtype) if isinstance(value, np.ndarray) else type(value)(changed))

        for at, item in enumerate(items[:_MOST_ITEMS]):
            hint = hints[at % len(hints)] if hints else None
            own = Field(spec.name, low=spec.low, high=spec.high, unit=spec.unit, hint=hint, is_entity=spec.is_entity)
            noun = type(item).__name__ if dataclasses.is_dataclass(item) else words(spec.name).removesuffix("s")
            title = f"{noun} {at + 1}"
            if not is_fixed and widgets.before("trash", f"Remove {title}", "take this item out"):
                store(at)
            self.row(title, own.with_changes(is_color=spec.name == "colors"), item, partial(store, at))
        if len(items) > _MOST_ITEMS:
            widgets.hint(f"And {len(items) - _MOST_ITEMS} more")
        if not is_fixed and (choices := examples.next_items(spec, items)):
            if widgets.button(f"Add to {words(spec.name).lower()}", wide=True):
                imgui.open_popup("next") if len(choices) > 1 else store(len(items), choices[0]())
            with widgets.popup("next") as is_open:
                for make in choices if is_open else ():
                    if widgets.menu_item(type(made := make()).__name__):
                        store(len(items), made)

    def _entries(self, spec: Field, entries: dict[Any, Any], give: Assign) -> None:
        key_hint, hint = (*get_args(bare(spec.hint)), str, Any)[:2]

        def store(key: Any, value: Any) -> None:
            changed = entries.copy()
            changed[key] = value
            give(changed)

        for key, value in list(entries.items())[:_MOST_ITEMS]:
            title = words(key.name) if isinstance(key, Enum) else str(key)
            if widgets.before("trash", f"Remove {title}", "take this entry out"):
                give({each: own for each, own in entries.items() if each != key})
            own = Field(title, hint=None if hint is Any else hint, is_color=_looks_like_color(value))
            self.row(title, own, value, partial(store, key))
        if key_hint is not str:
            return
        if widgets.button(f"Add to {words(spec.name).lower()}", wide=True):
            self._new_key = ""
            imgui.open_popup("new")
        with widgets.popup("new") as is_open:
            if is_open:
                self._new_key = widgets.search_box("New entry", "Its name", self._new_key)[1]
                firsts = _NEW_PROPERTIES if hint is Any else {"Add": examples.example_of(hint)}
                for name, first in firsts.items():
                    if widgets.menu_item(name, enabled=bool(self._new_key) and self._new_key not in entries):
                        store(self._new_key, first)


def _through(make: Callable[[Any], Any], give: Assign) -> Assign:
    return lambda part: give(make(part))


def _looks_like_color(value: object) -> bool:
    return type(value) is tuple and len(value) == 4 and all(type(each) is float and 0 <= each <= 1 for each in value)
