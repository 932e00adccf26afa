"""The lines that show what an entity does not draw itself: its collider, its light's reach, its path and so on."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.animation.follower import PathFollower
from mainframe_ecs.components.animation.path_curve import pieces_of
from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.item import Clip
from mainframe_ecs.components.canvas.light import PointLight
from mainframe_ecs.components.canvas.notifier import VisibilityNotifier
from mainframe_ecs.components.levels.map_object import MapObject, corners_of, polygons_of
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.particles.particles import Particles
from mainframe_ecs.components.physics.bodies import BODY_KINDS
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.physics.joints import JOINT_KINDS, holder_of
from mainframe_ecs.components.physics.ray_cast import RayCast
from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.sound.player import SoundPlayer
from mainframe_ecs.components.ui.control import Control, Rect
from mainframe_ecs.editor import grips
from mainframe_ecs.editor.controls import is_in_container, lay_out
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.examples import Rgb
from mainframe_ecs.editor.grips import Grip, circle_path, mapped, point_grip, rect_grips, rect_path
from mainframe_ecs.editor.mementos import array_kinds
from mainframe_ecs.editor.transforms import to_world, with_points
from mainframe_ecs.systems.physics.debug import COLORS
from mainframe_ecs.world.world import store_of

WORLD = 0  # as a space
_FARTHEST = 1e7  # pixels: a camera's limit beyond this is none
_ONE_WAY = len(BODY_KINDS)
_OBJECT = (200, 160, 255)
_LIGHT = (255, 225, 130)
_CAMERA = (235, 130, 255)
_PLAIN = (235, 235, 235)
_MARK = np.array([-4, -4j, 4, 4j, -4])  # for what is only a point


class Outline(NamedTuple):
    """Paths in the space of the entity `space`. Its grips give new values of the field `name` of `kind`.

    A click inside one that `is_solid` picks its entity, and otherwise only a click on its line does.
    """

    kind: type
    name: str
    space: int
    paths: list[Array]
    color: Rgb
    grips: Callable[[], list[Grip]] = list
    is_solid: bool = False


Maker = Callable[[Document, int, Any], Iterator[Outline]]


def outlines_of(document: Document, entity: int, *, is_selected: bool) -> list[Outline]:
    """A selected entity shows more: what would be clutter, and what depends on where other entities are."""
    store = store_of(document.world)
    makers = _ALWAYS | _WHEN_SELECTED if is_selected else _ALWAYS
    kinds = [each for each in (*array_kinds(store, entity), *store.objects.entities.get(entity, ())) if each in makers]
    return [each for kind in kinds for each in makers[kind](document, entity, document.world.get(entity, kind))]


def _collider(document: Document, entity: int, collider: Collider) -> Iterator[Outline]:
    shapes = (collider.shape,) if isinstance(collider.shape, Shape) else collider.shape
    body = next((at for at, kind in enumerate(BODY_KINDS) if document.world.has(entity, kind)), 0)
    red, green, blue = COLORS[_ONE_WAY if collider.one_way else body].tolist()

    def with_shape(at: int, shape: Shape) -> Any:
        return shape if len(shapes) == 1 else (*shapes[:at], shape, *shapes[at + 1 :])

    def all_grips() -> list[Grip]:
        own = [mapped(grips.shape_grips(each), partial(with_shape, at)) for at, each in enumerate(shapes)]
        return [each._replace(name=f"{at} " * bool(at) + each.name) for at, some in enumerate(own) for each in some]

    yield Outline(Collider, "shape", entity, list(map(grips.shape_path, shapes)), (red, green, blue), all_grips, True)


def _map_object(document: Document, entity: int, about: MapObject) -> Iterator[Outline]:
    if about.form == "point":
        yield Outline(MapObject, "rect", entity, [_MARK], _OBJECT, is_solid=True)
    elif about.form == "tile" and about.points:
        paths = [np.array([complex(*point) for point in (*each, each[0])]) for each in polygons_of(about)]
        yield Outline(MapObject, "points", entity, paths, _OBJECT)
    elif about.form in ("polygon", "polyline") and about.points:
        is_closed = about.form == "polygon"
        path = np.append(corners := corners_of(about), corners[: int(is_closed)])
        handles = partial(grips.points_grips, about.points, is_closed=is_closed, fewest=2 + is_closed)
        yield Outline(MapObject, "points", entity, [path], _OBJECT, handles, is_closed)
    elif about.form in ("rectangle", "ellipse", "capsule", "text"):
        path = np.append(corners := corners_of(about), corners[0])
        yield Outline(MapObject, "rect", entity, [path], _OBJECT, partial(rect_grips, about.rect), True)


def _light(document: Document, entity: int, light: PointLight) -> Iterator[Outline]:
    centre = complex(*light.offset)
    half = 1 if light.texture is None else max(light.texture.size) / 2
    name = "radius" if light.texture is None else "texture_scale"
    radius = half * getattr(light, name)
    handles = partial(mapped, grips.radius_grips(centre, radius), lambda new: new / half)
    yield Outline(PointLight, name, entity, [circle_path(centre, radius), _MARK], _LIGHT, handles)


def _camera(document: Document, entity: int, camera: Camera) -> Iterator[Outline]:
    yield Outline(Camera, "zoom", entity, [_MARK], _CAMERA)
    left, top, right, bottom = camera.limits.clip(-_FARTHEST, _FARTHEST).tolist()
    limits = camera.limits.tolist()

    def as_limits(rect: grips.Rect) -> list[float]:
        x, y, width, height = rect
        sides = x, y, x + width, y + height
        return [old if abs(old) >= _FARTHEST else new for old, new in zip(limits, sides, strict=True)]

    if min(map(abs, limits)) < _FARTHEST:
        rect = left, top, right - left, bottom - top
        yield Outline(Camera, "limits", WORLD, [rect_path(rect)], _CAMERA, lambda: mapped(rect_grips(rect), as_limits))


def _selected_camera(document: Document, entity: int, camera: Camera) -> Iterator[Outline]:
    yield from _camera(document, entity, camera)
    size = complex(*document.screen.size) / camera.zoom
    corner = to_world(document, entity).origin + complex(*camera.offset) - size / 2 * camera.centered
    yield Outline(Camera, "zoom", WORLD, [rect_path((corner.real, corner.imag, size.real, size.imag))], _PLAIN)


def _path(document: Document, entity: int, follower: PathFollower) -> Iterator[Outline]:
    curve = follower.curve
    _, x, y, _ = pieces_of(curve)

    def handles() -> list[Grip]:
        own = grips.points_grips(curve.points, is_closed=curve.closed, fewest=2)
        return mapped(own, lambda points: with_points(curve, np.array(points)))

    yield Outline(PathFollower, "curve", document.world.parent(entity) or WORLD, [x + 1j * y], _PLAIN, handles)


def _ray(document: Document, entity: int, ray: RayCast) -> Iterator[Outline]:
    end = complex(*ray.target)
    back = -5 * end / (abs(end) or 1)
    paths = [np.array([0, end]), end + back * np.array([1 + 0.5j, 0, 1 - 0.5j])]
    yield Outline(RayCast, "target", entity, paths, _PLAIN, lambda: [point_grip("target", end)])


def _rect(kind: type, document: Document, entity: int, component: Any) -> Iterator[Outline]:
    if not (kind is Clip and document.world.has(entity, Control)):  # the layout sets a control's clip
        rect = component.rect.tolist()
        yield Outline(kind, "rect", entity, [rect_path(rect)], _PLAIN, partial(rect_grips, rect))


def _mark(kind: type, document: Document, entity: int, component: Any) -> Iterator[Outline]:
    yield Outline(kind, "", entity, [_MARK], _PLAIN, is_solid=True)


def _emitter(document: Document, entity: int, emitter: Particles) -> Iterator[Outline]:
    yield from _mark(Particles, document, entity, emitter)
    centre = complex(*emitter.emission_offset)
    if radius := emitter.emission_radius:
        handles = partial(grips.radius_grips, centre, radius)
        yield Outline(Particles, "emission_radius", entity, [circle_path(centre, radius)], _PLAIN, handles)
    if half := complex(*emitter.emission_extents):
        corner = Grip("corner", centre + half, lambda point, _: tuple(map(abs, grips.pair(point - centre))))
        path = rect_path((*grips.pair(centre - half), *grips.pair(2 * half)))
        yield Outline(Particles, "emission_extents", entity, [path], _PLAIN, lambda: [corner])


def _control(document: Document, entity: int, control: Control) -> Iterator[Outline]:
    anchored = _anchored_sides(document, entity, control)
    laid = document.world.get(entity, Rect)
    width, height = laid.size.tolist()
    x, y = laid.position.tolist()

    def as_offsets(rect: grips.Rect) -> Array:
        left, top, across, down = rect
        return np.asarray((x + left, y + top, x + left + across, y + top + down) - anchored)

    if not is_in_container(store_of(document.world), entity):
        rect = 0, 0, width, height
        yield Outline(Control, "offsets", entity, [], _PLAIN, lambda: mapped(rect_grips(rect), as_offsets))


def _anchored_sides(document: Document, entity: int, control: Control) -> Array:
    """Return where a control's sides would be in its parent if it had no offsets."""
    node = lay_out(store_of(document.world)).nodes.by_entity[entity]
    outer = None if node.has_own_canvas else node.parent
    size = outer.size if outer else (0, 0) if node.is_in_world and not node.has_own_canvas else document.screen.size
    return np.asarray(control.anchors * np.tile(size, 2))


def _joint(kind: type, document: Document, entity: int, joint: Any) -> Iterator[Outline]:
    store = store_of(document.world)
    body = joint.body or entity
    if not (document.world.is_alive(body) and (not joint.base or document.world.is_alive(joint.base))):
        return
    base = holder_of(store, kind, body, joint.base)
    anchor = complex(*joint.anchor)
    yield Outline(kind, "anchor", body, [_MARK + anchor], _PLAIN, lambda: [point_grip("anchor", anchor)])
    name = next((each for each in ("base_anchor", "target") if hasattr(joint, each)), "")
    end = complex(*getattr(joint, name)) if name else 0j
    if name:
        yield Outline(kind, name, base, [_MARK + end], _PLAIN, lambda: [point_grip(name, end)])
    if name or joint.base:
        line = np.array([to_world(document, body)(anchor), to_world(document, base)(end)])
        yield Outline(kind, "", WORLD, [line], _PLAIN)


_ALWAYS: dict[type, Maker] = {
    Collider: _collider,
    MapObject: _map_object,
    PointLight: _light,
    Camera: _camera,
    PathFollower: _path,
    RayCast: _ray,
    **{kind: partial(_mark, kind) for kind in (Particles, SoundPlayer)},
}
_WHEN_SELECTED: dict[type, Maker] = {
    Camera: _selected_camera,
    Particles: _emitter,
    Control: _control,
    **{kind: partial(_rect, kind) for kind in (Clip, VisibilityNotifier)},
    **{kind: partial(_joint, kind) for kind in JOINT_KINDS},
}
