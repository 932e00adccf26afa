"""Godot's Control nodes: where each lies, the containers and dialogs, and where the focus goes."""

import cmath
import itertools
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.canvas.item import CanvasItem, Clip
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.schema.errors import AdapterError, FormatError
from mainframe_ecs.components.schema.record import record_of, values_of
from mainframe_ecs.components.tiles.layer_cells import Anchor
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.components.ui.containers import Center, Column, Grid, Margin, Panel, Popup, Row, Scroll, Tabs
from mainframe_ecs.components.ui.control import Control, Fit, PointerFilter, Rect
from mainframe_ecs.components.ui.theme import inherited
from mainframe_ecs.components.ui.widgets import Button, ColorRect, Label
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.blueprints import STAND_IN, Blueprint
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.styles import CLEAR, SIDES, Styles
from mainframe_ecs.formats.godot.themes import Items, Themes
from mainframe_ecs.formats.godot.widgets import Builder, Draft, Widgets
from mainframe_ecs.state.scene import Scene, reference_to

_DIALOGS = ("AcceptDialog", "ConfirmationDialog")
_POPUPS = (*_DIALOGS, "Popup", "PopupPanel")
_SEPARATORS = ("HSeparator", "VSeparator")
# Classes that we lack. Each keeps its rectangle, and a container among them is laid out as the nearest that we have.
_LACKED: dict[str, type | None] = {
    **dict.fromkeys(("HSplitContainer", "SplitContainer", "HFlowContainer", "FlowContainer"), Row),
    **dict.fromkeys(("VSplitContainer", "VFlowContainer", "FoldableContainer"), Column),
    "AspectRatioContainer": Margin,
    **dict.fromkeys(("SpinBox", "TextEdit", "CodeEdit", "ItemList", "Tree", "TabBar", "MenuBar", "MenuButton")),
    **dict.fromkeys(("HScrollBar", "VScrollBar", "ColorPicker", "ColorPickerButton", "VideoStreamPlayer")),
    **dict.fromkeys(("SubViewportContainer", "GraphEdit", "GraphNode", "GraphFrame", "Container")),
}
_FILL, _EXPAND, _CENTER, _END = 1, 2, 4, 8  # size flags
_DEFAULT_FLAGS = {
    "Label": (_FILL, _CENTER),
    "VSlider": (0, _FILL),
    **dict.fromkeys(("HSlider", "ProgressBar", "HScrollBar"), (_FILL, 0)),
}
_STILL_SHARE = {0: 2, 1: 0, 2: 1}  # by the direction of growth: which of three points stays put
_FILTERS = {0: PointerFilter.STOP, 1: PointerFilter.AUTO, 2: PointerFilter.IGNORE}
_NEIGHBORS = {"left": "focus_left", "top": "focus_up", "right": "focus_right", "bottom": "focus_down"}
# Presets and modes only repeat the anchors. Our controls always work in a pause, and scroll to the focus.
_HARMLESS = (
    "layout_mode",
    "anchors_preset",
    "process_mode",
    "follow_focus",
    "auto_translate",
    "localize_numeral_system",
)
_SEPARATION = 4


class ControlNodes:
    """Call `add` for each node that it `knows` on the way down, `finish` on the way up, and `link_focus` at the end."""

    def __init__(self, project: Project, art: Art) -> None:
        self._omissions = project.reading.omissions
        self._project = project
        self._art = art
        styles = Styles(project, art)
        self._themes = Themes(project, styles)
        self._drafts: dict[Blueprint, Draft] = {}
        self._scenes: dict[Blueprint, Scene] = {}
        self._instances = itertools.count()
        self._containers: dict[str, Builder] = {
            **dict.fromkeys(("BoxContainer", "HBoxContainer", "VBoxContainer"), _box),
            "GridContainer": _grid,
            "CenterContainer": lambda draft: [Center()],
            "MarginContainer": _margin,
            "PanelContainer": self._panel,
            "ScrollContainer": _scroll,
            "TabContainer": self._tabs,
            **dict.fromkeys(_POPUPS, _popup),
        }
        self._builders: dict[str, Builder] = {
            **self._containers,
            **Widgets(project, art, styles, self._themes).builders,
            **dict.fromkeys(("Control", "ReferenceRect"), lambda draft: []),
            **dict.fromkeys(_SEPARATORS, _separator),
            "Panel": self._panel,
        }

    def knows(self, node: Blueprint) -> bool:
        is_stand_in = node.type == STAND_IN and "layout_mode" in node.props
        return node.type in self._builders or node.type in _LACKED or is_stand_in

    def add(self, node: Blueprint, parent: Blueprint, scene: Scene) -> bool:
        """Add a control's components, and return whether it was carried over. If it was not, that has been noted."""
        node.used.update(_HARMLESS)
        above = self._drafts.get(parent)
        outer = above.scope if above else self._themes.outermost()
        scope, theme = self._themes.within(outer, node["theme"])
        instance = above.instance if above and not node.file else next(self._instances)
        draft = Draft(node, Items(scope.files, node.type, node), scope, instance, _placement(node))
        if any(draft.control["anchors"]) and (area := self._picture_size(parent)):
            # Our anchors know no sprite's size, so they become offsets.
            draft.control["offsets"] = np.multiply(draft.control["anchors"], area * 2) + draft.control["offsets"]
            draft.control["anchors"] = [0, 0, 0, 0]
        self._drafts[node] = draft
        self._scenes[node] = scene
        if node["top_level"].flag():
            self._omissions.add("'top_level' of a control")
        is_arranged = parent.type in self._containers or _LACKED.get(parent.type) is not None
        scene.components += _transform(draft, is_arranged=is_arranged)
        is_known = self._add_kind(draft, scene)
        if node["clip_contents"].flag():
            scene.components.append(Clip())
        theme = theme if above else scope.theme
        own = draft.control.pop("theme", None)
        scene.components.append(
            Control(theme=inherited(theme, own) if theme and own else theme or own, **draft.control)
        )
        return is_known

    def finish(self, node: Blueprint, scene: Scene) -> None:
        """Add the children that stand for what Godot's class has built in."""
        scene.children = [*self._drafts[node].children, *scene.children]
        if node.type in _POPUPS:
            scene.get(CanvasItem).visible = node["visible"].flag(False)
        if node.type in _DIALOGS:
            _fill_dialog(node, scene)
        elif node.type in _SEPARATORS:
            anchors = (0, 0.5, 1, 0.5) if node.type == "HSeparator" else (0.5, 0, 0.5, 1)
            scene.children.append(Scene("Line", [ColorRect((0.5, 0.5, 0.5, 1)), Control(anchors=anchors, min_size=1)]))

    def link_focus(self, root: Blueprint) -> None:
        parents: dict[Blueprint, Blueprint] = {}
        waiting = [root] if self._drafts else []
        for node in waiting:
            parents |= dict.fromkeys(node.children.values(), node)
            waiting += node.children.values()
        for node, draft in self._drafts.items():
            for name, path in draft.neighbors.items():
                found: Blueprint | None = node
                for step in path.split("/"):
                    if found and step != ".":
                        found = parents.get(found) if step == ".." else found.children.get(step)
                if found in self._scenes:
                    setattr(self._scenes[node].get(Control), name, reference_to(self._scenes[found]))
                else:
                    self._omissions.add("focus neighbours outside the scene")

    def _picture_size(self, node: Blueprint) -> tuple[float, float] | None:
        """Return the size of what a sprite shows at first, which is what its children's anchors are shares of."""
        if node.type == "Sprite2D" and (image := self._art.image(node["texture"])):
            width, height = node["region_rect"].numbers(4, CLEAR)[2:] if node["region_enabled"].flag() else image.size
            return width // node["hframes"].integer(1, 1), height // node["vframes"].integer(1, 1)
        if node.type == "AnimatedSprite2D" and (section := self._project.optional_resource(node["sprite_frames"])):
            name = node["animation"].string("default")
            shown = [
                frame for each in self._art.frames(section).animations if each.name == name for frame in each.frames
            ]
            return shown[min(node["frame"].integer(0), len(shown) - 1)].size if shown else None
        return None

    def _add_kind(self, draft: Draft, scene: Scene) -> bool:
        node = draft.node
        draft.neighbors = {
            name: path for side, name in _NEIGHBORS.items() if (path := node[f"focus_neighbor_{side}"].string(""))
        }
        if node.type not in self._builders:
            if node.type != STAND_IN:
                self._omissions.add(node.type)
            if nearest := _LACKED.get(node.type):
                scene.components.append(Column() if node["vertical"].flag() else nearest())
            return False
        try:
            scene.components += self._builders[node.type](draft)
        except FormatError:
            raise
        except (ValueError, AdapterError) as error:  # Godot allows values that are past our limits
            self._omissions.add(f"the {node.type} {node.name!r} ({str(error).partition('; ')[0]})")
            return False
        self._themes.report_unused(draft.items, draft.scope)
        return True

    def _panel(self, draft: Draft) -> list[object]:
        style = self._themes.styles_of(draft.node.type, draft.items).get("panel")
        is_inherited = style is None or style == dict(draft.scope.theme.styles)["panel"]
        return [Panel(None if is_inherited else style, arranges=draft.node.type == "PanelContainer")]

    def _tabs(self, draft: Draft) -> list[object]:
        draft.control["theme"] = self._themes.own_theme("TabContainer", draft.items, draft.scope, has_text=False)
        pages = [each for each in draft.node.children.values() if self.knows(each) and each.type not in _POPUPS]
        titles = [each["metadata/_tab_name"].string(each.name) for each in pages]
        return [Tabs(titles, current=max(draft.node["current_tab"].signed(0), 0))]


def _placement(node: Blueprint) -> dict[str, Any]:
    """Return the fields of a node's `Control`."""
    across, down = (node[f"grow_{way}"].choice(_STILL_SHARE, 1) for way in ("horizontal", "vertical"))
    fields: dict[str, Any] = {
        "anchors": [node[f"anchor_{side}"].number(0) for side in SIDES],
        "offsets": [node[f"offset_{side}"].number(0) for side in SIDES],
        "grow": Anchor(3 * down + across),
        "min_size": node["custom_minimum_size"].numbers(2, (0, 0)),
        "stretch": max(node["size_flags_stretch_ratio"].number(1), 0),
        "focusable": node["focus_mode"].integer(2) != 0,
    }
    defaults = _DEFAULT_FLAGS.get(node.type, (_FILL, _FILL))
    for axis, way, default in zip("xy", ("horizontal", "vertical"), defaults, strict=True):
        flags = node[f"size_flags_{way}"].integer(default)
        shrunk = Fit.END if flags & _END else Fit.CENTER if flags & _CENTER else Fit.START
        fields[f"fit_{axis}"] = Fit.FILL if flags & _FILL else shrunk
        fields[f"expand_{axis}"] = bool(flags & _EXPAND)
    if tooltip := node["tooltip_text"].string(""):
        fields["tooltip"] = tooltip
    if node["mouse_filter"]:
        fields["pointer"] = node["mouse_filter"].choice(_FILTERS)
    return fields


def _transform(draft: Draft, *, is_arranged: bool) -> list[object]:
    """A container undoes its children's rotation and scale. Godot's pivot is in pixels, and ours is a share."""
    node = draft.node
    angle = node["rotation"].number(0)
    scale = node["scale"].point(1 + 1j)
    pivot = node["pivot_offset"].point(0j)
    share = node["pivot_offset_ratio"].point(0j)
    anchors = draft.control["anchors"]
    left, top, right, bottom = draft.control["offsets"]
    if is_arranged:
        angle, scale = 0, 1 + 1j
    elif anchors[:2] == anchors[2:] and min(right - left, bottom - top) >= 1:
        share += complex(pivot.real / (right - left), pivot.imag / (bottom - top))
        pivot = 0j
    draft.control["pivot"] = share.real, share.imag
    drift = pivot - cmath.exp(1j * angle) * complex(pivot.real * scale.real, pivot.imag * scale.imag)
    # What is under it has a place before the first layout, which then takes this shift back.
    shifted = record_of(Rect, values_of(Rect()) | {"_shift": np.array([left, top])})
    parts: list[object] = [Position((left + drift.real, top + drift.imag)), shifted]
    if angle:
        parts.append(Rotation(angle))
    if scale != 1 + 1j:
        parts.append(Scale((scale.real, scale.imag)))
    return parts


def _box(draft: Draft) -> list[object]:
    kind = Column if draft.node["vertical"].flag(draft.node.type == "VBoxContainer") else Row
    align = draft.node["alignment"].choice(dict(enumerate(Align)), 0)
    return [kind(gap=draft.items["constants/separation"].number(_SEPARATION), align=align)]


def _grid(draft: Draft) -> list[object]:
    gap = [draft.items[f"constants/{way}_separation"].number(_SEPARATION) for way in "hv"]
    return [Grid(draft.node["columns"].integer(1, 1), gap=gap)]


def _margin(draft: Draft) -> list[object]:
    return [Margin([draft.items[f"constants/margin_{side}"].number(0) for side in SIDES])]


def _scroll(draft: Draft) -> list[object]:
    node = draft.node
    across, down = (node[f"{way}_scroll_mode"].integer(1) > 0 for way in ("horizontal", "vertical"))
    offset = node["scroll_horizontal"].number(0), node["scroll_vertical"].number(0)
    return [Scroll(horizontal=across, vertical=down, offset=offset)]


def _separator(draft: Draft) -> list[object]:
    thickness = draft.items["constants/separation"].number(_SEPARATION)
    draft.needs(*((3, thickness) if draft.node.type == "HSeparator" else (thickness, 3)))
    return []


def _popup(draft: Draft) -> list[object]:
    node = draft.node
    node.used.update(("oversampling_override", "transient", "unresizable", "transparent", "transparent_bg"))
    is_dialog = node.type in _DIALOGS
    x, y = node["position"].numbers(2, (0, 0))
    draft.needs(*node["size"].numbers(2, (100, 100)))
    draft.needs(*node["min_size"].numbers(2, (0, 0)))
    if node["initial_position"].integer(0) or is_dialog:
        draft.control |= {"anchors": 0.5, "grow": Anchor.CENTER}
    else:
        draft.control["offsets"] = x, y
    popup = Popup(modal=node["exclusive"].flag(is_dialog), cancellable=node["dialog_close_on_escape"].flag(True))
    body = Column(gap=2 * _SEPARATION) if is_dialog else Margin()
    return [popup, CanvasLayer(), body, *([] if node.type == "Popup" else [Panel()])]


def _fill_dialog(node: Blueprint, scene: Scene) -> None:
    asks = node.type == "ConfirmationDialog"
    title = Label(node["title"].string("Please Confirm..." if asks else "Alert!"), weight=700)
    text = Label(node["dialog_text"].string(""), wrap=node["dialog_autowrap"].flag(), vertical_align=Align.START)
    labels = {"OK": node["ok_button_text"].string("") or "OK"}
    if asks:
        labels["Cancel"] = node["cancel_button_text"].string("") or "Cancel"
    buttons = [Scene(name, [Button(label), Control(min_size=(64, 0))]) for name, label in labels.items()]
    content = [each for child in scene.children for each in child.components if isinstance(each, Control)]
    for control in content:
        control.expand_y = True
    scene.children = [
        Scene("Title", [title]),
        Scene("Text", [text, Control(expand_y=not content), CanvasItem(visible=bool(text.text or not content))]),
        *scene.children,
        Scene("Buttons", [Row(gap=2 * _SEPARATION, align=Align.CENTER)], buttons),
    ]
