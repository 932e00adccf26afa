"""In a checkout the three lower folders lie beside the package."""

from mainframe_ecs.commands import checkout


def pre_safe_import_module(api):
    if checkout.IS_CHECKOUT:
        api.append_package_path(checkout.ROOT)
