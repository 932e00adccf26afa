"""What a game put on a node: its script's name and exported variables, its metadata and its groups."""

from pathlib import PurePosixPath
from typing import Any

from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.project import Project, path_of
from mainframe_ecs.formats.godot.syntax import Section

_METADATA = "metadata/"
# Godot's own properties that matter only to its editor, to scripts, or to its speed.
_HARMLESS = frozenset({
    "unique_name_in_owner", "editor_description", "process_priority", "process_physics_priority", "process_callback",
    "process_thread_group", "physics_interpolation_mode", "auto_translate_mode", "visibility_layer", "gizmo_extents",
    "region_filter_clip_enabled", "fit_margin", "clear_margin", "use_mipmaps", "repeat_times", "transform",
    "editor_draw_screen", "editor_draw_limits", "editor_draw_drag_margin",
    "shadow_color", "shadow_filter", "shadow_filter_smooth", "shadow_item_cull_mask",
    "debug_color", "input_pickable", "collision_priority", "sync_to_physics", "max_contacts_reported",
    "rendering_quadrant_size", "cell_quadrant_size", "physics_quadrant_size",
    "navigation_enabled", "navigation_visibility_mode", "occlusion_enabled",
})  # fmt: skip
# Godot's own properties that we cannot carry over, each with its default. Any other key that nothing reads is warned
# of too, but where an instance overrides it, only this tells it from one of the script's variables.
_LACKED: dict[str, Any] = {
    **dict.fromkeys(("skew", "clip_children", "process_mode", "disable_mode", "ignore_time_scale"), 0),
    **dict.fromkeys(("constant_angular_velocity", "constant_torque", "center_of_mass_mode", "inertia"), 0),
    **dict.fromkeys(("custom_integrator", "gravity_space_override", "audio_bus_override"), 0),
    **dict.fromkeys(("linear_damp_space_override", "angular_damp_space_override"), 0),
    **dict.fromkeys(("drag_horizontal_offset", "drag_vertical_offset", "range_layer_min", "range_layer_max"), 0),
    **dict.fromkeys(("joint_mode", "begin_cap_mode", "end_cap_mode"), 0),
    **{key: [0, 0] for key in ("constant_linear_velocity", "constant_force", "center_of_mass", "autoscroll")},
    **{key: [0, 0] for key in ("scroll_limit_begin", "scroll_limit_end")},
    "limit_begin": [-10_000_000] * 2,
    "limit_end": [10_000_000] * 2,
    "range_z_min": -1024,
    "range_z_max": 1024,
    "width_curve": None,
}


def map_object_of(node: Blueprint, project: Project, *, is_known: bool) -> MapObject | None:
    """Call it last, as it takes over the properties that nothing has read.

    If the node's type `is_known`, those that are not the game's own are warned of.
    """
    omissions = project.reading.omissions
    script = node["script"].value
    if isinstance(script, Section):
        omissions.add("scripts")
    found = dict(node.variables)
    for key, value in node.props.items():
        if key.startswith(_METADATA):
            if not key.startswith(f"{_METADATA}_edit_"):
                found[key.removeprefix(_METADATA)] = value
        elif key in node.used or key in _HARMLESS:
            continue
        elif key in node.maybe_variables and key not in _LACKED:
            found[key] = value
        elif is_known and value.value not in (_LACKED.get(key), [], ""):
            omissions.add(f"{key!r} of {node.type}")
    values = {key: plain_value(each, each.value, project) for key, each in found.items()}
    if node.groups:
        values["groups"] = list(node.groups)
    name = _script_name(script)
    return MapObject(name, values, form="node") if name or values else None


def resource_values(section: Section, project: Project, depth: int = 0) -> dict[str, Any]:
    """Return a resource's properties, and as "class" the name of its script or else its type."""
    props = section.props.entries()
    project.reading.spend("nodes", 1, section.props)
    script = props.pop("script", None)
    name = _script_name(script.value if script else None) or section.type
    return {"class": name} | {
        key.removeprefix(_METADATA): plain_value(each, each.value, project, depth + 1)
        for key, each in props.items()
        if not key.startswith((f"{_METADATA}_", "resource_"))
    }


def plain_value(place: Node, value: Any, project: Project, depth: int = 0) -> Any:
    """A resource that has a file of its own becomes its path, and one that does not becomes a dict."""
    if isinstance(value, Section):
        check_depth(depth, place)
        return path_of(value) or None if value.tag == "ext_resource" else resource_values(value, project, depth)
    if isinstance(value, dict):
        return {key: plain_value(place, each, project, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        if depth > 1:  # a resource that many others hold is copied for each
            project.reading.spend("entities", len(value), place)
        return [plain_value(place, each, project, depth + 1) for each in value]
    return value


def _script_name(script: object) -> str:
    return PurePosixPath(path_of(script)).stem if isinstance(script, Section) else ""
