from .controls import assert_usable as assert_usable, click as click, find_control as find_control
from .levels import AsciiLevel as AsciiLevel, ascii_level as ascii_level
from .pictures import assert_picture as assert_picture
from .runs import (
    CapturedEvents as CapturedEvents,
    assert_deterministic as assert_deterministic,
    capture_events as capture_events,
    run_until as run_until,
)
from .seeds import SeedResults as SeedResults, run_seeds as run_seeds
