"""Godot's curves and gradients, and the textures that hold them."""

from itertools import pairwise

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.particles.ramps import Gradient, Ramp
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.syntax import Section

_PIECES = 16  # straight ones, that stand for a bent piece of a curve
_OF_THE_TEXTURE = ("width", "texture_mode", "use_hdr")
_OF_THE_CURVE = ("_limits", "point_count", "min_value", "max_value", "min_domain", "max_domain", "bake_resolution")


def gradient_stops(project: Project, gradient: Section) -> tuple[Array, Array, bool]:
    """Return a gradient's offsets in order, their colours, and whether each colour holds up to the next."""
    stops = project.properties(gradient)
    offsets = np.array(stops["offsets"].numbers(None, (0, 1)))
    colors = np.reshape(stops["colors"].numbers(4 * len(offsets), (0, 0, 0, 1, 1, 1, 1, 1)), (-1, 4))
    order = offsets.argsort(kind="stable")
    mode = stops["interpolation_mode"].integer(0)
    if mode > 1:
        project.reading.omissions.add("a gradient's cubic interpolation")
    return offsets[order], colors[order], mode == 1


def read_gradient(project: Project, link: Node) -> Gradient | None:
    if (section := _unwrapped(project, link, "Gradient", "GradientTexture1D")) is None:
        return None
    offsets, colors, has_steps = gradient_stops(project, section)
    if has_steps:
        offsets = offsets.repeat(2)[1:]
        colors = colors.repeat(2, axis=0)[:-1]
    return Gradient(colors.tolist(), times=offsets.clip(0, 1)) if len(offsets) else None


def read_ramp(project: Project, link: Node, *, least: float = -np.inf) -> Ramp | None:
    """A curve's points are each a place, a slope on its left and one on its right, and two modes for the editor."""
    if (section := _unwrapped(project, link, "Curve", "CurveTexture")) is None:
        return None
    data = project.properties(section, *_OF_THE_CURVE)["_data"]
    items = data.items()
    if len(items) % 5:
        raise data.refusal("five values for each point")
    points = [(items[at].point(), items[at + 1].number(), items[at + 2].number()) for at in range(0, len(items), 5)]
    if not points:
        return None
    points.sort(key=lambda point: point[0].real)
    places = [points[0][0]]
    for (start, _, leaving), (end, arriving, _) in pairwise(points):
        places += _bent(start, leaving, end, arriving)
    times, values = np.real(places), np.imag(places)
    is_outside = (times < 0) | (times > 1)  # of a particle's life
    values = np.where(is_outside, np.interp(times.clip(0, 1), times, values), values)
    times = times.clip(0, 1)
    if values.min() < least:  # it needs points near where it crosses that level
        dense = np.union1d(times, np.linspace(0, 1, 2 * _PIECES + 1))
        return Ramp(np.maximum(np.interp(dense, times, values), least), times=dense)
    return Ramp(values, times=times)


def fading(gradient: Gradient | None, alpha: Ramp) -> Gradient:
    """Return a gradient, by default a white one, with its alpha multiplied by a ramp."""
    if gradient is None:
        return Gradient([(1, 1, 1, each) for each in alpha.values], times=alpha.times)
    own = np.array(gradient.times)
    added = np.setdiff1d(np.union1d(alpha.times, np.linspace(0, 1, _PIECES + 1)), own)
    between = np.column_stack([np.interp(added, own, channel) for channel in np.transpose(gradient.colors)])
    times = np.concatenate([own, added])
    colors = np.concatenate([gradient.colors, between])
    colors[:, 3] *= np.interp(times, alpha.times, alpha.values)
    order = times.argsort(kind="stable")
    return Gradient(colors[order].tolist(), times=times[order])


def _bent(start: complex, leaving: float, end: complex, arriving: float) -> list[complex]:
    """Return points after `start` along the cubic that has the given slopes at its two ends."""
    way = end - start
    before = leaving * way.real - way.imag
    after = arriving * way.real - way.imag
    if abs(before) + abs(after) < 1e-4:
        return [end]
    shares = np.arange(1, _PIECES) / _PIECES
    bulge = shares * (1 - shares) * (before * (1 - shares) - after * shares)
    return [*(start + way * shares + 1j * bulge).tolist(), end]


def _unwrapped(project: Project, link: Node, kind: str, texture_kind: str) -> Section | None:
    """Return the resource that a link leads to, or that its texture holds."""
    section = project.optional_resource(link)
    if section is not None and section.type == texture_kind:
        section = project.optional_resource(project.properties(section, *_OF_THE_TEXTURE)[kind.lower()])
    if section is not None and section.type != kind:
        project.reading.omissions.add(f"a {section.type} in place of particles' {kind}")
        return None
    return section
