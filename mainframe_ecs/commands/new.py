"""`new`: a small game to start from."""

import json
from importlib import resources
from pathlib import Path

_FILES = {"game.py": "game.py", "test_game.py": "test_game.py.txt", "README.md": "README.md.txt"}


def write_game(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(not each.name.startswith(".") for each in folder.iterdir())):
        raise FileExistsError(f"{folder} is there already, and is not an empty folder; give another name")
    title = folder.resolve().name
    templates = resources.files("mainframe_ecs.demos.starter")
    folder.mkdir(parents=True, exist_ok=True)
    for name, template in _FILES.items():
        text = (templates / template).read_text("utf-8")
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(
                text.replace('"Starter"', json.dumps(title, ensure_ascii=False)).replace("# Starter", f"# {title}")
            )
    print(f"Made {folder.resolve()}. In that folder:\n  python game.py      plays it\n  python -m pytest    tests it")
