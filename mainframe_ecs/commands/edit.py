"""`edit`: the editor in a window, or a picture of it."""

import argparse
from importlib.util import find_spec

from mainframe_ecs.commands.pictures import check_output, save_picture
from mainframe_ecs.components.textures.images import encode_png


def run_editor(options: argparse.Namespace) -> None:
    if not all(map(find_spec, ("imgui_bundle", "filelock"))):
        raise OSError('the editor is not installed; add it with: pip install "mainframe-ecs[editor]"')
    from mainframe_ecs.editor.game import import_game
    from mainframe_ecs.editor.state import Editor
    from mainframe_ecs.editor.ui.app import run_in_window, screenshot

    check_output(options.screenshot, ".png")
    editor = Editor()
    if options.game:
        editor.game = import_game(options.game)
    if (
        options.file
        and options.file.suffix.lower() == ".mscene"
        and options.file.parent.is_dir()
        and not options.file.exists()
    ):
        editor.document.path = options.file.absolute()
        editor.follow_screen_size()
    elif options.file:
        editor.open(options.file)
    if options.screenshot:
        save_picture(options.screenshot, encode_png(screenshot(editor)))
    else:
        run_in_window(editor)
