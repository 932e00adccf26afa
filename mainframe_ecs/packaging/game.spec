# PyInstaller runs this for `mainframe-ecs package`.
import sys
from pathlib import Path

from mainframe_ecs.packaging.bundle import build

build(Path(sys.argv[1]))
