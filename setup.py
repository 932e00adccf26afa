"""Builds the kernels: every `.pyx` in the source becomes an extension module beside it. See docs/building.md."""

import filecmp
import hashlib
import importlib.metadata
import importlib.util
import os
import queue
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import CompileError, PlatformError

# isort: split
from distutils.command.build_ext import build_ext as build_plain_c  # from setuptools, so it is imported second

SANITIZED = bool(os.environ.get("MAINFRAME_ECS_SANITIZED"))
CHECKED = SANITIZED or bool(os.environ.get("MAINFRAME_ECS_CHECKED"))
SHARED = "mainframe_ecs.components._cython"  # one copy of Cython's support code, which all kernels use
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "autotestdict": False,
    "annotation_typing": False,
}
DEFINES = ["-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION", "-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION"]
# Results must repeat, so the compiler may not fuse or reorder arithmetic.
MSVC_FLAGS = ["/O2", "/fp:precise"]
FLAGS = ["-O2", "-g0", "-fwrapv", "-ffp-contract=off", "-fno-math-errno", "-Wno-unused-function"]
LINK_FLAGS = []
if SANITIZED:
    LINK_FLAGS = ["-fsanitize=address,undefined,float-cast-overflow"]
    FLAGS += [*LINK_FLAGS, "-fno-sanitize-recover=all", "-fno-omit-frame-pointer", "-O1", "-g1"]


def load(path):
    """Import a file alone, without the package that it is in."""
    spec = importlib.util.spec_from_file_location(Path(path).stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


checkout = load("mainframe_ecs/commands/checkout.py")
toolchain = load("tools/toolchain.py")
Translator = load("tools/translator.py").Translator


def installed(path):
    """Where a file of the checkout is once installed."""
    return Path("mainframe_ecs", path.removeprefix("mainframe_ecs/"))


def extensions():
    """The shared module and then the kernels, longest first, which keeps the cores busy to the end."""
    sources = sorted(checkout.files(".", (".pyx",)), key=os.path.getsize, reverse=True)
    kernels = [Extension(".".join(installed(source).with_suffix("").parts), [source]) for source in sources]
    return [Extension(SHARED, []), *kernels]


def copy_if_different(source, target):
    """The old file is unlinked, not written over, because a running game may have it mapped."""
    if not target.exists() or not filecmp.cmp(source, target, shallow=False):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        shutil.copy(source, target)


def run_tool(command, failure, folder=None):
    if subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL).returncode:
        raise CompileError(failure)


class BuildPython(build_py):
    def run(self):
        """Start afresh, or a wheel would carry the modules that have been deleted since the last one."""
        shutil.rmtree(Path(self.build_lib, "mainframe_ecs"), ignore_errors=True)
        super().run()


class BuildKernels(build_ext):
    """Each module is kept under a digest of all that went into it, and is compiled only if that is not there."""

    def run(self):
        if self.editable_mode and toolchain.SKIP_KERNELS:
            return
        before = checkout.state(".")
        super().run()
        if self.inplace:
            checkout.write_record(".", before)

    def build_extensions(self):
        self.choose_compiler()
        variant = "sanitized" if SANITIZED else "checked" if CHECKED else "plain"
        folder = Path(self.get_finalized_command("build").build_base, "kernels", variant + checkout.MODULE_SUFFIX)
        self.cache = folder.with_suffix("").resolve()
        self.stage = self.cache / "sources"
        self.stage_sources()
        modules = [self.cache / extension.name / self.digest(extension) for extension in self.extensions]
        translators = [Translator(self.stage) for _ in range(min(os.cpu_count() or 1, 8))]
        self.idle_translators = queue.LifoQueue()
        try:
            for translator in translators:
                self.idle_translators.put(translator)
            with ThreadPoolExecutor(len(translators)) as threads:
                list(threads.map(self.provide, self.extensions, modules))
        finally:
            for translator in translators:
                translator.close()

    def provide(self, extension, kept):
        if not kept.exists():
            self.compile(extension, kept)
        copy_if_different(kept, Path(self.get_ext_fullpath(extension.name)))

    def choose_compiler(self):
        if not toolchain.has_headers():
            raise PlatformError(toolchain.missing_headers_message())
        self.uses_zig = not toolchain.has_compiler()
        if self.uses_zig and not toolchain.has_zig():
            raise PlatformError(f"no C compiler works here; install one, or run: pip install '{toolchain.ZIG}'")
        is_msvc = not self.uses_zig and self.compiler.compiler_type == "msvc"
        self.flags = DEFINES + (MSVC_FLAGS if is_msvc else FLAGS)

    def stage_sources(self):
        """Copy the Cython sources into the installed layout, which is the one that `cimport` understands."""
        shutil.rmtree(self.stage, ignore_errors=True)
        for path in checkout.files(".", (*checkout.SOURCE_SUFFIXES, "__init__.py")):
            copy_if_different(path, self.stage / installed(path))

    def digest(self, extension):
        from Cython.Build.Dependencies import create_dependency_tree
        from Cython.Compiler.Main import CompilationOptions, Context, default_options

        tools = ["Cython", "numpy", *(["ziglang"] if self.uses_zig else [])]
        commands = [getattr(self.compiler, name, None) for name in ("compiler_so", "linker_so")]
        settings = [[importlib.metadata.version(tool) for tool in tools], commands, self.flags, DIRECTIVES]
        digest = hashlib.sha256(repr(settings).encode())
        context = Context.from_options(CompilationOptions(default_options, include_path=[str(self.stage)]))
        for source in extension.sources:
            needed = create_dependency_tree(context).all_dependencies(str(self.stage / installed(source)))
            for content in sorted(Path(path).read_bytes() for path in needed):
                digest.update(content)
        return digest.hexdigest()[:16]

    def compile(self, extension, kept):
        import numpy

        print(f"Compiling {extension.name}{' with zig' * self.uses_zig}\n", end="", flush=True)
        shutil.rmtree(kept.parent, ignore_errors=True)
        kept.parent.mkdir()
        c_file = kept.with_name(extension.name.rpartition(".")[2] + ".c")
        self.translate(extension, c_file)
        flags = [*self.flags, f"-I{numpy.get_include()}"]
        module = c_file.with_suffix(checkout.MODULE_SUFFIX)
        if self.uses_zig:
            run_tool([*toolchain.zig_command(), *flags, c_file, "-o", module], f"zig could not compile {c_file}")
        else:
            output = Path(self.get_ext_fullpath(extension.name))
            output.unlink(missing_ok=True)
            source = os.path.relpath(c_file)  # the object's path repeats this one, and Windows' paths must be short
            plain = Extension(extension.name, [source], extra_compile_args=flags, extra_link_args=LINK_FLAGS)
            build_plain_c.build_extension(self, plain)
            shutil.move(output, module)
        module.rename(kept)  # last, so that an interrupted build leaves nothing under a digest

    def translate(self, extension, c_file):
        directives = ",".join(f"{name}={value}" for name, value in DIRECTIVES.items())
        options = ["--directive", directives, "--module-name", extension.name]
        failure = f"{extension.name} has errors"
        if extension.name == SHARED:  # this mode changes Cython's global options, so it gets a process of its own
            run_tool([sys.executable, "-P", "-m", "cython", "generate-shared", *options, c_file], failure, self.stage)
            return
        arguments = [*options, "--shared", SHARED, "-I", ".", "-o", c_file, installed(extension.sources[0])]
        translator = self.idle_translators.get()
        try:
            if not translator.translate(arguments):
                raise CompileError(failure)
        finally:
            self.idle_translators.put(translator)

    def copy_extensions_to_source(self):
        """Put each module beside its source, and remove those whose source is gone, which could hide a `.py`."""
        places = {}
        for extension in self.extensions:
            package, _, name = extension.name.rpartition(".")
            place = Path(self.get_finalized_command("build_py").get_package_dir(package), name)
            places[place] = Path(self.build_lib, self.get_ext_filename(extension.name))
        for module in map(Path, checkout.files(".", (".so", ".pyd"))):
            if module.with_name(module.name.partition(".")[0]) not in places:
                module.unlink()
        for place, built in places.items():
            copy_if_different(built, place.with_name(built.name))


setup(ext_modules=extensions(), cmdclass={"build_py": BuildPython, "build_ext": BuildKernels})
