"""What the kernels are compiled with: Python's headers, and the machine's C compiler or else zig's.

Run as a script, as the Makefile does, it installs what is missing or prints the command that would.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ZIG = "ziglang>=0.17,<0.18"
SKIP_KERNELS = bool(os.environ.get("MAINFRAME_ECS_SKIP_KERNELS"))  # in an editable install, which make then builds
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
# For each package manager, the command that installs Python's headers.
HEADER_COMMANDS = {
    "apt-get": (
        "apt-get update -qq && "
        f"DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends libpython{VERSION}-dev"
    ),
    "dnf": f"dnf install -y python{VERSION}-devel",
    "zypper": f"zypper install -y python{VERSION.replace('.', '')}-devel",
    "apk": "apk add python3-dev",
}
WINDOWS_PROCESSORS = {"win-amd64": "x86_64", "win-arm64": "aarch64", "win32": "x86"}


def has_compiler():
    """Whether the compiler that setuptools would use can build a library. It is tried, as some are mere stand-ins."""
    probe = subprocess.run([sys.executable, __file__, "probe"], stdin=subprocess.DEVNULL, capture_output=True)
    return probe.returncode == 0


def probe_compiler():
    import setuptools  # noqa: F401 (it provides distutils)

    # isort: split
    from distutils.ccompiler import new_compiler
    from distutils.sysconfig import customize_compiler

    compiler = new_compiler()
    customize_compiler(compiler)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text('#include <stdio.h>\nint probe(void) { return puts(""); }\n')
        compiler.link_shared_object(compiler.compile([str(source)], folder), str(Path(folder, "probe.library")))


def has_zig():
    return importlib.util.find_spec("ziglang") is not None


def requirements():
    """The packages that this machine needs in order to compile."""
    return [] if has_compiler() else [ZIG]


def header_folders():
    return list(dict.fromkeys([sysconfig.get_path("include"), sysconfig.get_path("platinclude")]))


def has_headers():
    return Path(header_folders()[0], "Python.h").exists()


def header_command():
    return next((command for manager, command in HEADER_COMMANDS.items() if shutil.which(manager)), None)


def missing_headers_message():
    found = f"The kernels need Python's C headers, and {header_folders()[0]} has no Python.h."
    if command := header_command():
        return f"{found} Install them with this, then try again:\n    sudo sh -c '{command}'"
    return f"{found} Install your system's development package for Python {VERSION}, then try again."


def zig_command():
    """The start of a command that makes an extension module of a C file."""
    # Left to itself, zig uses every instruction that this processor has, and the module would not run on others.
    command = [sys.executable, "-m", "ziglang", "cc", "-shared", "-mcpu=baseline", "-DNDEBUG"]
    command += [f"-I{folder}" for folder in header_folders()]
    if sys.platform == "win32":
        command += ["-target", f"{WINDOWS_PROCESSORS[sysconfig.get_platform()]}-windows-gnu"]
        library = f"python{sysconfig.get_config_var('py_version_nodot')}"
        return [*command, f"-L{Path(sys.base_prefix, 'libs')}", f"-l{library}"]
    if sys.platform == "darwin":
        return [*command, "-undefined", "dynamic_lookup"]
    return [*command, "-fPIC"]


def ensure_headers():
    if has_headers():
        return
    command = header_command()
    if command and os.geteuid() == 0:
        print(f"Python's C headers were not found, so they will be installed: {command}", flush=True)
        subprocess.run(command, shell=True)
    if not has_headers():
        sys.exit(missing_headers_message())


def ensure_compiler():
    if has_zig() or has_compiler():
        return
    print("No C compiler was found, so zig's will be installed in this virtual environment.", flush=True)
    constraints = Path(__file__).parents[1] / "constraints.txt"
    if subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--constraint", constraints, ZIG]).returncode:
        sys.exit("ziglang could not be installed. Install a C compiler, such as gcc, then try again.")


if __name__ == "__main__":
    if sys.argv[1:] == ["probe"]:
        probe_compiler()
    else:
        ensure_headers()
        ensure_compiler()
