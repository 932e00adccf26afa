"""Using a game's menus in a test as a player would, and checking that a player can."""

from collections.abc import Iterator

from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Point
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.containers import Scroll, Tabs
from mainframe_ecs.components.ui.widgets import Label, OptionList, TextField
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.focus import DIRECTIONS, Focus
from mainframe_ecs.systems.ui.keys import keeps_direction
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.screen import Screen
from mainframe_ecs.world import World, store_of
from mainframe_ecs.world.ui import catch_up, node_of

_SLACK = 0.5  # pixels, which rounding to whole ones may take


def find_control(world: World, text: str) -> int:
    """The control that shows some text: as its own, its selected item, its placeholder or a tab's title.

    While a popup is open, one in that comes first, and one that can be operated comes before a label.
    """
    __tracebackhide__ = True
    store = _settled(world)
    checks.instance(text, "text", str)
    nodes = store.service(Layout).nodes.by_entity.values()
    shown = [node for node in nodes if store.service(Screen).is_shown(node)]
    found = [node for node in shown if text in _texts_of(node)]
    popup = store.service(Focus).top_popup()
    found = [node for node in found if node.top() is popup] or found
    found = [node for node in found if node.stops_pointer] or found
    if len(found) > 1:
        listed = ", ".join(_named(store, node) for node in found)
        raise AssertionError(f"{len(found)} controls show {text!r}: {listed}; use the id of the one that you mean")
    if not found:
        is_hidden = any(text in _texts_of(node) for node in nodes)
        known = dict.fromkeys(each for node in shown for each in _texts_of(node) if each)
        cure = "the one that has it is hidden" if is_hidden else checks.nearest(text, known)
        raise AssertionError(f"no control shows {text!r}; {cure}")
    return found[0].entity


def click(world: World, control: int | str, *, at: Point = (0.5, 0.5)) -> None:
    """Move the pointer to a control, or to the one that shows some text, and click. That takes two ticks.

    `at` is a share of the control's size. It fails if the control is hidden, disabled, out of sight or covered there.
    """
    __tracebackhide__ = True
    store = _settled(world)
    node = node_of(world.ui, find_control(world, control) if isinstance(control, str) else control)
    across, down = checks.pair(at, "at")
    x, y, width, height = 0.0, 0.0, node.size[0], node.size[1]
    if node.kind is Tabs and isinstance(control, str):
        x, y, width, height = metrics.tab_boxes(node)[metrics.tab_titles(node).index(control)]
    # The far edges belong to the next control, so a share of 1 stays just inside.
    inside = complex(x + min(across * width, width - 0.01), y + min(down * height, height - 0.01))
    point = store.service(Screen).to_viewport(node)(inside)
    pointer_x, pointer_y = world.viewport.viewport_to_target((point.real, point.imag)).tolist()
    if obstacle := _obstacle(store, node, point, (pointer_x, pointer_y)):
        raise AssertionError(f"{_named(store, node)} cannot be clicked: it {obstacle}")
    world.input.move_pointer((pointer_x, pointer_y))
    world.input.press_key("MouseLeft")
    world.step()
    world.input.release_key("MouseLeft")
    world.step()


def assert_usable(world: World) -> None:
    """Check the controls that show: none overflows its parent or the viewport, and a gamepad can reach them all."""
    __tracebackhide__ = True
    store = _settled(world)
    if faults := [*_overflows(store), *_unreachable(store)]:
        raise AssertionError("\n  ".join(["the interface has faults:", *faults]))


def _settled(world: World) -> Store:
    catch_up(checks.instance(world, "world", World).ui)
    return store_of(world)


def _texts_of(node: Node) -> list[str]:
    widget = node.widget
    if node.kind is Tabs:
        return metrics.tab_titles(node)
    if node.kind is OptionList:
        return list(widget.items[widget.selected :][:1]) if widget.selected >= 0 else []
    if node.kind is TextField:
        return [widget.text or widget.placeholder]
    if node.kind is Label and widget.markup:
        return [metrics.label_words(node, is_wrapped=False).layout().text, widget.text]
    return [widget.text] if hasattr(widget, "text") else []


def _named(store: Store, node: Node) -> str:
    kind = node.kind.__name__ if node.kind else "Panel" if node.panel else "Control"
    text = next(iter(_texts_of(node)), "")
    return f"the {kind}{f' {text!r}' if text else ''} of {store.describe(node.entity)}"


def _obstacle(store: Store, node: Node, point: complex, pointer: tuple[float, float]) -> str:
    screen = store.service(Screen)
    left, top, right, bottom = screen.clip_of(node)
    popup = store.service(Focus).top_popup()
    target = screen.under(pointer).target
    if not screen.is_shown(node):
        return "is hidden"
    if getattr(node.widget, "disabled", False):
        return "is disabled"
    if not (left <= point.real < right and top <= point.imag < bottom):
        return f"is out of sight, at ({point.real:g}, {point.imag:g}); world.ui.scroll_to shows one in a Scroll"
    if popup and node.top() is not popup:
        return f"is outside {_named(store, popup)}, a popup that is open"
    if target is node or (target and target in node.lineage() and not node.stops_pointer):
        return ""
    return f"is covered by {_named(store, target)}" if target else "has no size, or lets the pointer through"


def _overflows(store: Store) -> Iterator[str]:
    layout = store.service(Layout)
    screen = store.service(Screen)
    for node in screen.in_tree_order(list(layout.nodes.by_entity.values())):
        if not screen.is_shown(node) or (node.is_in_world and not node.has_own_canvas):
            continue
        parent = None if node.has_own_canvas else node.parent
        if parent is None and not screen.canvas_of(node) and screen.view_of(0).origin:
            continue  # it lies in the world, and the camera has moved
        x, y = node.position
        box = Bounds(x, y, x + node.size[0], y + node.size[1]) if parent else screen.box_of(node)
        room = parent.size if parent else layout.size
        axes = [axis for axis in (0, 1) if not (parent and parent.kind is Scroll and metrics.scrolls(parent, axis))]
        excess = max((max(-box[axis], box[axis + 2] - room[axis]) for axis in axes), default=0)
        if excess > _SLACK:
            yield f"{_named(store, node)} overflows {_named(store, parent) if parent else 'the viewport'} by {excess:g}"


def _unreachable(store: Store) -> Iterator[str]:
    """Follow the four directions from where the focus is, or from where it would start."""
    focus = store.service(Focus)
    candidates = focus.candidates()
    reached = [focus.node] if focus.node else candidates[:1]
    for node in reached:
        for direction in DIRECTIONS.values():
            neighbor = None if keeps_direction(node, direction[0]) else focus.neighbor(node, direction, candidates)
            if neighbor and neighbor not in reached:
                reached.append(neighbor)
    for node in candidates:
        if node not in reached:
            yield f"no direction leads the focus to {_named(store, node)}; move it, or point a focus_down at it"
