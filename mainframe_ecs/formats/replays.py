"""`.mreplay`: a recording as JSON, with a line for each tick at which the input changed."""

import base64
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from mainframe_ecs.components.input.events import NO_DETAIL, Sample
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.files import MAX_FILE_BYTES, read_text
from mainframe_ecs.formats.native.layout import Lines, OneLine, laid_out
from mainframe_ecs.formats.replay_keys import read_detail, written_detail
from mainframe_ecs.state.fingerprints import Digests
from mainframe_ecs.state.recording import Frame, Recording, labels_of, log_of

FORMAT = 2  # a file with no keys or text is written in format 1, which earlier versions read
_COLUMNS = {"tick": "<u4", "field": "<u4", "entity": "<i8", "digest": "<u4"}
_ROW_BYTES = 20
_PAIRS = ("pointer", "motion", "wheel")
_UNSET: dict[str, Any] = {"held": {}, "pressed": [], "released": []} | dict.fromkeys(_PAIRS, (0, 0))
_UNSET |= written_detail(NO_DETAIL)


def replay_bytes(recording: Recording) -> bytes:
    lines = Lines()
    before = dict[str, Any]()
    for tick, (sample, window_size, pixel_ratio) in log_of(recording).frames.items():
        lasting = {
            "held": dict(sorted(sample.strengths.items())),
            "pointer": sample.pointer,
            "motion": sample.motion,
            "wheel": sample.wheel,
            "window": (*window_size, pixel_ratio),
            "pressed": sorted(sample.just_pressed),
            "released": sorted(sample.just_released),
            **written_detail(sample.detail),
        }
        lines.append(OneLine({"tick": tick} | {k: v for k, v in lasting.items() if v != before.get(k, _UNSET.get(k))}))
        before = lasting
    has_detail = any(frame.sample.detail != NO_DETAIL for frame in log_of(recording).frames.values())
    head = {
        "format": FORMAT if has_detail else 1,
        "type": "Replay",
        "tick_rate": recording.tick_rate,
        "seed": recording.seed,
    }
    return laid_out(head | {"input": lines} | _written_checks(recording) | {"ticks": recording.ticks})


def _written_checks(recording: Recording) -> dict[str, Any]:
    if not (labels := {label: at for at, label in enumerate(labels_of(recording))}):
        return {}
    parts = [
        np.broadcast_arrays(tick, labels[label], change.entities, change.digests)
        for tick, check in log_of(recording).checks.items()
        for label, change in check.items()
    ]
    columns = [
        np.concatenate(each).astype(code)
        for each, code in zip(zip(*parts, strict=True), _COLUMNS.values(), strict=True)
    ]
    data = base64.b64encode(zlib.compress(b"".join(column.tobytes() for column in columns))).decode()
    return {"checks": {"edition": log_of(recording).edition, "fields": Lines(map(list, labels)), "data": data}}


def load_replay(path: Path) -> Recording:
    if '"ticks"' not in (text := read_text(path)) or not text.rstrip().endswith("}"):  # that key is written last
        raise FormatError(f"{path} is cut short, or is no replay; copy or record it again")
    root = Node.of_json(path, text)
    with root.blamed():
        return _recording(root)


def _recording(root: Node) -> Recording:
    if (version := root["format"].integer()) not in (1, FORMAT):
        cure = "upgrade mainframe-ecs" if version > FORMAT else "give a file that mf.save wrote"
        raise root["format"].error(f"it is in format {version}, and this version reads up to {FORMAT}; {cure}")
    root["type"].choice({"Replay": True})
    recording = Recording(checks.positive(root["tick_rate"].number(), "tick_rate"), root["seed"].integer(high=2**256))
    log_of(recording).ticks = root["ticks"].integer()
    log_of(recording).is_open = False
    lasting = {key: root.holding(None) for key in (*_UNSET, "window")}
    earliest = 0
    for line in root["input"].items():
        tick = line["tick"].integer(low=earliest, high=recording.ticks - 1 if earliest else 0)
        lasting = {key: line[key] | each for key, each in lasting.items()}
        earliest = tick + 1
        with line.blamed():
            log_of(recording).frames[tick] = _frame(lasting)
    if recording.ticks and not log_of(recording).frames:
        raise root["input"].refusal("the input of the first tick")
    if root["checks"]:
        _read_checks(root["checks"], recording)
    return recording


def _frame(given: dict[str, Node]) -> Frame:
    held = {
        name: checks.number(each.value, f"the strength of {name}", 0, 1)
        for name, each in given["held"].entries().items()
    }
    pressed, released = (frozenset(each.string() for each in given[key].items()) for key in ("pressed", "released"))
    pointer, motion, wheel = (checks.pair(given[key].numbers(2, (0, 0)), key) for key in _PAIRS)
    *size, ratio = checks.numbers(given["window"].value, "window").reshape(3).tolist()
    window = checks.size(list(map(int, size)), "window"), checks.number(ratio, "the pixel ratio", 0.01, 100)
    return Frame(Sample(held, pressed, released, pointer, motion, wheel, read_detail(given)), *window)


def _read_checks(node: Node, recording: Recording) -> None:
    labels = [(kind.string(), name.string()) for kind, name in (each.items() for each in node["fields"].items())]
    log_of(recording).edition = node["edition"].integer(1, 1)
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(node["data"].base64(), MAX_FILE_BYTES)
    except zlib.error:
        data = b""
    if not stream.eof or len(data) % _ROW_BYTES:
        raise node["data"].error("it is damaged or too long; record the replay again, or remove its checks")
    count = len(data) // _ROW_BYTES
    columns = []
    start = 0
    for code in _COLUMNS.values():
        columns.append(np.frombuffer(data, code, count, start))
        start += columns[-1].nbytes
    ticks, fields, entities, digests = columns
    if count and (fields.max() >= len(labels) or ticks.max() >= recording.ticks):
        raise node.error("they name a field or a tick that the replay lacks; record it again, or remove its checks")
    starts = np.flatnonzero(np.diff(ticks.astype(np.int64) << 32 | fields, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], count], strict=False):
        change = Digests(entities[start:end], digests[start:end].astype(np.uint64))
        log_of(recording).checks.setdefault(ticks.item(start), {})[labels[fields.item(start)]] = change
