"""A path from corner to corner of open ground, in a process of its own so that its peak memory can be read."""

import json
import time
from pathlib import Path

from scenes import add_layer

import mainframe_ecs as mf

SIZE = 2048


def peak_mib():
    status = Path("/proc/self/status").read_text("ascii")
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def main():
    world = mf.World()
    layer = add_layer(world, SIZE)
    world.step()
    mf.NavGrid(layer, rect=(0, 0, 4, 4)).find_path((0, 0), (3, 3))  # This does the imports.
    start = time.perf_counter()
    grid = mf.NavGrid(layer)
    path = grid.find_path((0, 0), (SIZE - 1, SIZE - 1))
    middle = time.perf_counter()
    grid.find_path((0, 0), (SIZE - 1, SIZE - 1))
    end = time.perf_counter()
    print(json.dumps({"cold": middle - start, "warm": end - middle, "memory": peak_mib(), "cells": len(path)}))


if __name__ == "__main__":
    main()
