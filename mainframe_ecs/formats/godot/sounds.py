"""Godot's audio players and listeners, and the streams that they play."""

import math
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mainframe_ecs.components.sound.player import SoundListener, SoundPlayer
from mainframe_ecs.components.sound.sound import SUFFIXES, Sound
from mainframe_ecs.components.sound.voice import LOUDEST
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.godot.blueprints import Blueprint, Inherited
from mainframe_ecs.formats.godot.project import Project, declaration, path_of

_ALWAYS = 3  # a process mode
_FORWARD = 2  # a WAV's loop mode; the later ones go back and forth, and backward
_DEFAULT_PANNING = 0.5  # the project's, which multiplies each player's


class Stream(NamedTuple):
    sound: Sound | None = None
    loops: bool = False


def volume_of(decibels: float) -> float:
    return min(math.pow(10, min(decibels, 100) / 20), LOUDEST)


def plays_when_paused(node: Blueprint) -> bool:
    """Any other process mode is left unread, and so is warned of."""
    is_always = "process_mode" in node.props and node.props["process_mode"].value == _ALWAYS
    if is_always:
        node.used.add("process_mode")
    return is_always


class Sounds:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._omissions = project.reading.omissions
        self._streams: dict[Path, Stream] = {}
        self.builders = {
            "AudioStreamPlayer": self._player,
            "AudioStreamPlayer2D": self._player,
            "AudioListener2D": _listener,
        }

    def stream(self, link: Node, depth: int = 0) -> Stream:
        """The result has no sound if there is none or, with a warning, if it cannot be read."""
        check_depth(depth, link)
        if not link:
            return Stream()
        name = path_of(declaration(link))
        with self._project.reading.optional(f"the sound {name!r}" if name else "a sound"):
            if PurePosixPath(name).suffix.lower() in SUFFIXES:
                return self._of_file(self._project.file(declaration(link)))
            section = self._project.resource(link)
            if section.type == "AudioStreamRandomizer":
                self._omissions.add("the randomness of an AudioStreamRandomizer, whose first sound is used")
                return self.stream(section.props["stream_0/stream"], depth + 1)
            self._omissions.add(section.type)
        return Stream()

    def _of_file(self, path: Path) -> Stream:
        if path not in self._streams:
            settings = self._project.read_settings(path.with_name(f"{path.name}.import"))
            mode = settings.get("edit/loop_mode", 0)
            loops = bool(settings.get("loop")) or mode >= _FORWARD
            is_partial = settings.get("loop_offset") or settings.get("edit/loop_begin")
            if loops and (is_partial or mode > _FORWARD or settings.get("edit/loop_end", -1) > 0):
                self._omissions.add(f"the loop points of {path.name}, which loops as a whole")
            self._streams[path] = Stream(Sound.load(path), loops)
        return self._streams[path]

    def _player(self, node: Blueprint, above: Inherited) -> list[object]:
        sound, loops = self.stream(node["stream"])
        starts = node["autoplay"].flag() | node["playing"].flag()
        is_held = node["stream_paused"].flag()
        # Godot's pan is the offset over the view's whole width, and ours over half of it.
        strength = self._project.settings.get("general/2d_panning_strength", _DEFAULT_PANNING) / 2
        player = SoundPlayer(
            sound,
            playing=starts and not is_held,
            loop=node["parameters/looping"].flag(loops),
            volume=volume_of(node["volume_db"].number(0)),
            group=node["bus"].string("Master").lower(),
            when_paused=plays_when_paused(node),
            positional=node.type.endswith("2D"),
            panning=min(node["panning_strength"].number(1) * strength, 1),
            **node.given("max_distance", "attenuation", pitch="pitch_scale"),
        )
        return [player]


def _listener(node: Blueprint, above: Inherited) -> list[object]:
    return [SoundListener(enabled=node["current"].flag())]
