"""Where the tests find the checkout and their own files."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
FILES = ROOT / "tests" / "files"
SUPPORT = Path(__file__).parent
