"""Games as programs that need no Python, by PyInstaller."""

from pathlib import Path


def hook_folders() -> list[str]:
    """PyInstaller calls this, through its entry point."""
    return [str(Path(__file__).with_name("hooks"))]
