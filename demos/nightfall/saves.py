"""The one save game, in the player's folder."""

from pathlib import Path

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import assets
from mainframe_ecs.demos.nightfall.options import Options
from mainframe_ecs.demos.nightfall.state import TITLE


def save_file() -> Path:
    return mf.user_folder(TITLE) / "save.mscene"


def exists() -> bool:
    return save_file().exists()


def save(world: mf.World) -> bool:
    """Return whether it worked. If not, the player is told, and the game goes on."""
    try:
        mf.save(world.snapshot(without=Options), save_file(), using=assets.resources())
    except OSError as error:
        world.ui.dialog(str(error), title="The game could not be saved")
        return False
    return True


def load(world: mf.World) -> None:
    world.restore(mf.load(save_file(), using=assets.resources()))
