"""A sound in memory."""

import copy
import os
from pathlib import Path
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.git_lfs import refuse_lfs_pointer
from mainframe_ecs.components.schema.origins import Reloadable, tracing
from mainframe_ecs.components.schema.resource import Resource, note_file

RATE = 44100  # of the mix, and of every sound that is read from a file
FULL_SCALE = 32767
MAX_SECONDS = 1800  # 300 MiB
SUFFIXES = (".wav", ".ogg", ".mp3", ".flac")


class Sound(Resource, Reloadable):
    """A sound that never changes: `samples` is read-only int16 of shape `(frames, channels)`."""

    def __init__(self, samples: Any, *, rate: int = RATE) -> None:
        array = checks.numbers(samples, "samples", "if")
        if array.ndim not in (1, 2) or array.shape[1:] not in ((), (1,), (2,)) or not len(array):
            raise ValueError(f"samples has shape {array.shape}; give (frames,) for mono, or (frames, 2) for stereo")
        if array.dtype != np.int16:
            array = np.round(np.clip(array, -1, 1) * float(FULL_SCALE))
        self._samples: Array = array.astype(np.int16).reshape(len(array), -1)
        self._samples.flags.writeable = False
        self._rate = checks.integer(rate, "rate", 1000, 384_000)

    @classmethod
    def from_array(cls, samples: Any, *, rate: int = RATE) -> "Sound":
        """A copy of numbers from -1 to 1, or of int16 samples."""
        return cls(samples, rate=rate)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Sound":
        """Read WAV, Ogg Vorbis, MP3 or FLAC."""
        path = Path(path)
        if not path.is_file():
            raise FileNotFoundError(f"there is no sound at {path}; check the path, which starts from {Path.cwd()}")
        with tracing(path) as trace:
            sound = cls(_decoded(path))
        trace.gave(sound)
        note_file(sound, path)
        return sound

    @property
    def samples(self) -> Array:
        return self._samples

    @property
    def rate(self) -> int:
        return self._rate

    @property
    def seconds(self) -> float:
        return len(self._samples) / self._rate

    def __deepcopy__(self, memo: Any) -> "Sound":
        return self

    def __repr__(self) -> str:
        return f"<Sound{f' {self.path.name}' if self.path else ''} of {self.seconds:.3g} s>"


def silent_copy(sound: Sound) -> Sound:
    """Return a sound of the same length, rate and path, whose samples are all zero and take no memory."""
    silent = copy.copy(sound)
    silent._samples = np.broadcast_to(np.int16(0), sound.samples.shape)
    return silent


def take_samples(sound: Sound, other: Sound) -> None:
    """Change a sound after all, for a reload."""
    sound._samples = other._samples
    sound._rate = other._rate


def _decoded(path: Path) -> Array:
    import miniaudio

    data = path.read_bytes()
    refuse_lfs_pointer(data, path)
    blocks = []
    try:
        for block in miniaudio.stream_memory(data, nchannels=2, sample_rate=RATE, frames_to_read=RATE // 3):
            blocks.append(np.array(block, np.int16))
            if len(blocks) > 3 * MAX_SECONDS:
                raise FormatError(f"{path} is over {MAX_SECONDS // 60} minutes long; cut it into parts")
    except miniaudio.MiniaudioError:
        blocks = []
    if not sum(map(len, blocks)):
        raise FormatError(f"{path} cannot be read as a sound; save it again as WAV, Ogg Vorbis, MP3 or FLAC")
    return np.concatenate(blocks).reshape(-1, 2)
