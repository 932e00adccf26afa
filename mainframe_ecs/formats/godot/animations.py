"""Godot's AnimationPlayer. What a track sets depends on its node, so players are finished once the whole tree is read.

Instances of one scene come to the same tracks, and so share one library.
"""

import itertools
from typing import Any, NamedTuple

from mainframe_ecs.components.animation.animation import Animation, AnimationLibrary
from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.animation.timer import SHORTEST
from mainframe_ecs.components.schema.errors import AdapterError, FormatError
from mainframe_ecs.components.sound.player import SoundPlayer
from mainframe_ecs.components.sprites.sprite_frames import Loop
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.blueprints import Blueprint, Inherited
from mainframe_ecs.formats.godot.keyed_properties import KeyedProperties
from mainframe_ecs.formats.godot.node_paths import NodePaths
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.sounds import Sounds, plays_when_paused
from mainframe_ecs.formats.godot.syntax import Section
from mainframe_ecs.formats.godot.tracks import SourceTrack, TrackReader
from mainframe_ecs.state.scene import Scene, component_of

_LIBRARY = "libraries/"
_MANUAL = 2  # a callback mode
# These matter to Godot's editor, or say when in its frame things happen.
_OF_THE_PLAYER = (
    *("root_node", "autoplay", "current_animation", "active", "playback_active", "reset_on_save"),
    *("callback_mode_process", "playback_process_mode", "callback_mode_method", "method_call_mode"),
    *("audio_max_polyphony", "libraries"),
)
_OF_AN_ANIMATION = ("step", "capture_included")
_OF_A_TRACK = ("/imported", "/use_blend")


class _Step(NamedTuple):
    """A call of one of `TrackReader`'s methods, which is given the animation, the track and then `arguments`."""

    add: Any
    track: SourceTrack
    arguments: tuple[Any, ...]


class AnimationPlayers:
    def __init__(self, project: Project, art: Art, sounds: Sounds, paths: NodePaths) -> None:
        self._project = project
        self._omissions = project.reading.omissions
        self._paths = paths
        self._properties = KeyedProperties(project, art, sounds, paths)
        self._reader = TrackReader(project, sounds)
        self._empty = AnimationLibrary()
        self._tracks: dict[Section, list[SourceTrack]] = {}
        self._animations: dict[tuple[Section, tuple[_Step, ...]], Animation] = {}
        self._libraries: dict[tuple[tuple[str, Animation], ...], AnimationLibrary] = {}
        self.builders = {"AnimationPlayer": self._player}

    def finish(self) -> None:
        for scene, node in self._paths.blueprints.items():
            if (player := component_of(scene, AnimationPlayer)) is not None:
                with node.place.blamed():
                    self._finish(node, scene, player)

    def _player(self, node: Blueprint, above: Inherited) -> list[object]:
        node.used.update(_OF_THE_PLAYER, (key for key in node.props if key.startswith(_LIBRARY)))
        settings = {
            "speed_scale": node["speed_scale"].number(node["playback_speed"].number(1)),
            "fade": max(node["playback_default_blend_time"].number(0), 0),
        }
        return [AnimationPlayer(self._empty, when_paused=plays_when_paused(node), **settings)]

    def _finish(self, node: Blueprint, scene: Scene, player: AnimationPlayer) -> None:
        root = self._paths.find(scene, node["root_node"].string(".."))
        animations = {name: self._animation(each, root) for name, each in self._sections(node).items()}
        if (key := tuple(animations.items())) not in self._libraries:
            self._libraries[key] = AnimationLibrary(animations)
        player.library = self._libraries[key]
        player.root = "." if root is None else self._paths.path_between(scene, root)
        first = node["autoplay"].string("") or node["current_animation"].string("")
        is_manual = _MANUAL in (node["callback_mode_process"].value, node["playback_process_mode"].value)
        if first in animations and node["active"].flag(node["playback_active"].flag(True)) and not is_manual:
            player.autoplay = first

    def _sections(self, node: Blueprint) -> dict[str, Section]:
        """Return a player's animations by their full names, such as "walk" and "fighting/punch"."""
        links = node["libraries"].entries()
        links |= {key.removeprefix(_LIBRARY): each for key, each in node.props.items() if key.startswith(_LIBRARY)}
        found = {}
        for prefix, link in links.items():
            if (library := self._project.optional_resource(link)) is not None:
                for name, entry in self._project.properties(library)["_data"].entries().items():
                    if (section := self._project.optional_resource(entry)) is not None:
                        found[f"{prefix}/{name}" if prefix else name] = section
        return found

    def _animation(self, section: Section, root: Scene | None) -> Animation:
        harmless = [key for key in section.props.mapping() if key.endswith(_OF_A_TRACK)]
        props = self._project.properties(section, *_OF_AN_ANIMATION, *harmless)
        if section not in self._tracks:
            numbers = itertools.takewhile(lambda number: props[f"tracks/{number}/type"], itertools.count())
            self._tracks[section] = [SourceTrack(props, number) for number in numbers]
        self._project.reading.spend("entities", len(self._tracks[section]), props)
        steps = tuple(step for track in self._tracks[section] for step in self._steps(track, root))
        if (section, steps) not in self._animations:
            self._animations[section, steps] = self._built(props, steps)
        return self._animations[section, steps]

    def _steps(self, track: SourceTrack, root: Scene | None) -> list[_Step]:
        """Return how to add a track. If it cannot be, that has been noted."""
        kind = track.type.string()
        target = root and self._paths.find(root, track.node_path)
        if root is None or target is None:
            self._note(track, f"the animation of {track.node_path!r}, which is not in the scene")
            return []
        path = self._paths.path_between(root, target)
        if kind == "method":
            return [_Step(self._reader.add_calls, track, (path,))]
        if kind == "audio" and (voice := component_of(target, SoundPlayer)) is not None:
            settings = voice.volume, voice.pitch, voice.group, voice.positional
            return [_Step(self._reader.add_sounds, track, (path, settings))]
        if kind == "animation" and component_of(target, AnimationPlayer) is not None:
            return [_Step(self._reader.add_playbacks, track, (path,))]
        if kind not in ("value", "bezier"):
            self._note(track, f"{kind} tracks")
            return []
        add = self._reader.add_values if kind == "value" else self._reader.add_bezier
        steps = []
        for output in self._properties.outputs(target, track.property):
            owner = self._paths.parents[target] if output.on_parent else target
            steps.append(_Step(add, track, (self._paths.path_between(root, owner), output)))
        if not steps:
            node = self._paths.blueprints.get(target)
            self._note(track, f"the animation of {track.property!r} of {node.type if node else target.name}")
        return steps

    def _note(self, track: SourceTrack, what: str) -> None:
        if track.enabled.flag(True):
            self._omissions[what] = 1  # or it would be counted for every animation of every instance

    def _built(self, props: Node, steps: tuple[_Step, ...]) -> Animation:
        with props.blamed():
            loop = props["loop_mode"].choice(dict(enumerate(Loop)), 0)
            animation = Animation(max(props["length"].number(1), SHORTEST), loop=loop)
        for add, track, arguments in steps:
            before = len(animation.tracks)
            try:
                add(animation, track, *arguments)
            except FormatError:
                raise
            except (ValueError, TypeError, AdapterError) as error:  # Godot allows keys that our fields do not
                self._note(track, f"the track {track.path.value!r} ({str(error).partition('; ')[0]})")
            for added in animation.tracks[before:]:
                added.enabled = track.enabled.flag(True)
        return animation
