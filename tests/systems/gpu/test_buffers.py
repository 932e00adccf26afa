"""A buffer of several regions, against a plain array for each."""

import numpy as np
import pytest

from mainframe_ecs.systems.gpu.buffers import Buffer
from mainframe_ecs.systems.gpu.device import shared_device


@pytest.mark.parametrize("seed", range(4))
def test_regions_hold_what_was_written_as_they_grow(seed):
    rng = np.random.default_rng(seed)
    device = shared_device()
    buffer = Buffer(device, "STORAGE", "a", "b", "c")
    expected = {name: np.zeros(1 << 18, np.uint8) for name in buffer.regions}
    for frame in range(1, 25):
        for name in rng.choice(list(expected), 3):
            offset, size = (4 * rng.integers(1, 20 * frame**2, 2)).tolist()
            data = expected[name][offset : offset + size] = rng.integers(0, 256, size, np.uint8)
            buffer.write(name, offset, data if rng.random() < 0.5 else data.tobytes(), size)
        buffer.flush()
        held = np.frombuffer(device.queue.read_buffer(buffer.gpu), np.uint8)
        for name, (start, size) in buffer.regions.items():
            assert np.array_equal(held[start : start + size], expected[name][:size])
    assert buffer.gpu.size > 1 << 17


def test_small_writes_go_up_as_one(monkeypatch):
    device = shared_device()
    buffer = Buffer(device, "STORAGE", "a", "b")
    writes = []
    monkeypatch.setattr(device.queue, "write_buffer", lambda *arguments: writes.append(arguments))
    buffer.write("b", 8, b"1234", 4)
    buffer.write("a", 0, b"5678", 4)
    buffer.flush()
    buffer.flush()
    assert len(writes) == 1
