"""`doctor`: what this machine has, and the cure for what it lacks.

Each probe runs in a process of its own, because a bad driver may abort the one that asks.
"""

import json
import platform
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from typing import NamedTuple

from mainframe_ecs.commands import checkout

_PATIENCE = 30  # seconds
_EXTRAS = {
    "imgui-bundle": "for the editor: pip install 'mainframe-ecs[editor]'",
    "pyinstaller": "to package a game: pip install 'mainframe-ecs[package]'",
    "pytest": "to run a game's tests: pip install pytest",
    "distributed": "to sweep seeds on Dask: pip install 'mainframe-ecs[dask]'",
}


class Finding(NamedTuple):
    subject: str
    found: str
    cure: str = ""


def report() -> list[str]:
    findings = _versions()
    if barrier := checkout.barrier():  # the probes need the engine
        findings.append(Finding("kernels", barrier.found, checkout.cure()))
    else:
        findings.append(Finding("kernels", "built"))
        with ThreadPoolExecutor() as threads:
            findings += [finding for probed in threads.map(_probed, _PROBES) for finding in probed]
    lines = [
        f"{'MISSING' if cure else 'ok':<8}{subject:<16}{found}" + f"\n{'':<24}{cure}" * bool(cure)
        for subject, found, cure in findings
    ]
    return [*lines, "", "Simulation and headless tests need no adapter, display or sound."]


def _versions() -> list[Finding]:
    findings = [Finding("Python", f"{platform.python_version()} on {platform.platform()}")]
    try:
        needs = [each for each in metadata.requires("mainframe-ecs") or () if "extra ==" not in each]
    except metadata.PackageNotFoundError:
        return [*findings, Finding("mainframe-ecs", "not installed", "in its folder: pip install -e .")]
    for requirement in ["mainframe-ecs", *needs, *_EXTRAS]:
        name = re.split(r"[^\w.-]", requirement)[0]
        try:
            findings.append(Finding(name, metadata.version(name)))
        except metadata.PackageNotFoundError:
            if ";" not in requirement:  # or it may be for another platform
                findings.append(Finding(name, "not installed", _EXTRAS.get(name, f"pip install '{requirement}'")))
    return findings


def _probed(subject: str) -> list[Finding]:
    cure = "update its driver, or install again in a new virtual environment"
    try:
        done = subprocess.run(
            [sys.executable, "-m", __name__, subject], capture_output=True, text=True, timeout=_PATIENCE
        )
        return [Finding(*each) for each in json.loads(done.stdout.splitlines()[-1])]
    except subprocess.TimeoutExpired:
        return [Finding(subject, f"no answer in {_PATIENCE} seconds", cure)]
    except (IndexError, ValueError):
        return [
            Finding(
                subject, (done.stderr.strip().splitlines() or [f"it ended with status {done.returncode}"])[-1], cure
            )
        ]


def _adapters() -> list[Finding]:
    from mainframe_ecs.components.schema.errors import AdapterError
    from mainframe_ecs.systems.gpu.device import adapter_names, shared_device

    try:
        chosen = shared_device().adapter.summary
    except AdapterError as error:
        return [Finding("adapter", "none", str(error))]
    cure = "it draws only offscreen; for a window, install a Vulkan driver (Debian: mesa-vulkan-drivers)"
    others = [Finding("other adapter", name) for name in adapter_names() if name != chosen]
    return [Finding("adapter", chosen, cure * ("OpenGL" in chosen)), *others]


def _display() -> list[Finding]:
    from mainframe_ecs.components.schema.errors import DisplayError
    from mainframe_ecs.display.gamepads import PLAYERS_MAPPINGS, add_mappings, describe_joysticks
    from mainframe_ecs.display.screen import describe_screen, start_glfw

    try:
        start_glfw()
    except DisplayError as error:
        return [Finding("display", *str(error).split("; ", 1))]
    add_mappings(())
    joysticks = describe_joysticks()
    known = ", ".join(name for name, _, is_gamepad in joysticks if is_gamepad)
    cure = f"GLFW has no mapping for it; give one to world.input.add_gamepad_mappings, or in {PLAYERS_MAPPINGS}"
    unknown = [Finding("gamepad", f"{name} ({guid})", cure) for name, guid, is_gamepad in joysticks if not is_gamepad]
    return [Finding("display", describe_screen()), Finding("gamepads", known or "none that GLFW knows"), *unknown]


def _sound() -> list[Finding]:
    from mainframe_ecs.systems.sound.mixer import Mixer
    from mainframe_ecs.systems.sound.speaker import Speaker

    backend = (speaker := Speaker(Mixer())).backend
    speaker.close()
    cure = "games run silently; plug in an output or, on Linux, start PipeWire or PulseAudio"
    return [Finding("sound", backend) if backend else Finding("sound", "no device", cure)]


_PROBES: dict[str, Callable[[], list[Finding]]] = {"adapter": _adapters, "display": _display, "sound": _sound}

if __name__ == "__main__":
    print(json.dumps(_PROBES[sys.argv[1]]()))
