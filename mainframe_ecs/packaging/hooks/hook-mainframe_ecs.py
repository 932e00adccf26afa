"""Tells PyInstaller what the engine needs. wgpu, rendercanvas and freetype-py bring hooks for their own libraries."""

import glob

from mainframe_ecs.components.canvas.font import default_font_file
from mainframe_ecs.packaging.contents import engine_data, engine_modules

hiddenimports = [*engine_modules(), "fontpkg_roboto", "zoneinfo"]
# These serve only the tools that a game is made with.
excludedimports = ["distributed", "imageio", "loky", "pytest", "tqdm", "watchfiles"]
datas = [*engine_data(), (glob.escape(str(default_font_file())), "fontpkg_roboto/files")]
module_collection_mode = {"bidi": "py"}  # its licence asks that a player can replace it
