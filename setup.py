"""Builds the kernels: every `.pyx` in the source becomes an extension module beside it."""

import filecmp
import os
import shutil
import sys
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

# Each source folder, and where it is once installed.
FOLDERS = {
    "mainframe_ecs": "mainframe_ecs",
    "components": "mainframe_ecs/components",
    "systems": "mainframe_ecs/systems",
}
CHECKED = bool(os.environ.get("MAINFRAME_ECS_CHECKED"))  # with bounds checks
STAGE = Path("build/cython")
SHARED = "mainframe_ecs.components._cython"  # one copy of Cython's memoryview code, which all kernels use
# Results must repeat, so the compiler may not fuse or reorder arithmetic.
FLAGS = ["/O2", "/fp:precise"] if sys.platform == "win32" else ["-O2", "-g0", "-ffp-contract=off", "-fno-math-errno"]


def staged_kernels() -> list[Path]:
    """Copy the Cython sources into the installed layout, which is the one that `cimport` understands."""
    kernels = []
    for folder, installed in FOLDERS.items():
        for source in sorted(Path(folder).rglob("*")):
            if source.suffix not in (".pyx", ".pxd") and source.name != "__init__.py":
                continue
            copy = STAGE / installed / source.relative_to(folder)
            if not copy.exists() or not filecmp.cmp(source, copy, shallow=False):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
            if source.suffix == ".pyx":
                kernels.append(copy)
    return kernels


def extension(source: Path) -> Extension:
    return Extension(
        ".".join(source.relative_to(STAGE).with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")],
        extra_compile_args=FLAGS,
    )


if __name__ == "__main__":
    sources = [*staged_kernels(), STAGE / (SHARED.replace(".", "/") + ".c")]
    setup(
        ext_modules=cythonize(
            [extension(source) for source in sources],
            include_path=[str(STAGE)],
            nthreads=os.cpu_count() or 1,
            shared_utility_qualified_name=SHARED,
            compiler_directives={
                "language_level": 3,
                "boundscheck": CHECKED,
                "initializedcheck": CHECKED,
                "wraparound": False,
                "cdivision": True,
                "auto_pickle": False,
                "annotation_typing": False,
            },
        ),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
