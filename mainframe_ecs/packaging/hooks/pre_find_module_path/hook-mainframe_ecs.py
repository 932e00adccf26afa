"""PyInstaller does not follow an editable install by itself."""

from mainframe_ecs.commands import checkout


def pre_find_module_path(api):
    api.search_dirs = [checkout.ROOT]
