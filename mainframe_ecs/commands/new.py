"""`new`: a small game to start from."""

import json
from importlib import resources
from pathlib import Path

_FILES = {"game.py": "game.py", "test_game.py": "test_game.py.txt", "README.md": "README.md.txt"}
_NEXT = """\
  python game.py                                    plays it
  python -m pytest                                  tests it
  mainframe-ecs edit level.mscene --game game.py    edits its level"""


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
    _write_content(folder)
    print(f"Made {folder.resolve()}. In that folder:\n{_NEXT}")


def _write_content(folder: Path) -> None:
    # Only this command may define the starter's components, or files that other commands open would find them.
    from mainframe_ecs.demos.starter import content, game

    content.save_content(folder)
    for scene in folder.glob("*.mscene"):  # each names the module of its components, which is now the user's
        scene.write_bytes(scene.read_bytes().replace(f'"{game.__name__}.'.encode(), b'"game.'))
