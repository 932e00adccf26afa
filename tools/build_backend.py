"""The build backend: setuptools' own, except that it asks for a C compiler on a machine that has none."""

import toolchain
from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403


def get_requires_for_build_wheel(config_settings=None):
    return build_meta.get_requires_for_build_wheel(config_settings) + toolchain.requirements()


def get_requires_for_build_editable(config_settings=None):
    compiler = [] if toolchain.SKIP_KERNELS else toolchain.requirements()
    return build_meta.get_requires_for_build_editable(config_settings) + compiler
