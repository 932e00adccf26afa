#!/bin/sh
# Usage: ensure-graphics.sh PYTHON [opengl]
# On Linux, installs Mesa's software driver if wgpu finds no Vulkan adapter or, with "opengl", if Arcade finds none.
set -eu
[ "$(uname -s)" = Linux ] || exit 0

if [ "${2:-}" = opengl ]; then
    probe='import arcade; arcade.Window(8, 8)'
    apt='libegl1 libgl1 libgl1-mesa-dri libglu1-mesa libfontconfig1'
    dnf='mesa-libEGL mesa-dri-drivers mesa-libGLU fontconfig'
    pacman='mesa glu fontconfig'
else
    # Through OpenGL, wgpu draws offscreen but cannot present to a window.
    probe='import mainframe_ecs; assert "OpenGL" not in mainframe_ecs.Renderer().adapter'
    apt='mesa-vulkan-drivers libvulkan1'
    dnf='mesa-vulkan-drivers vulkan-loader'
    pacman='vulkan-swrast vulkan-icd-loader'
fi
ARCADE_HEADLESS=1 "$1" -c "$probe" >/dev/null 2>&1 && exit 0

if command -v apt-get >/dev/null; then
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $apt"
elif command -v dnf >/dev/null; then
    install="dnf install -y $dnf"
elif command -v pacman >/dev/null; then
    install="pacman -S --needed --noconfirm $pacman"
else
    echo "No suitable graphics adapter was found. Install Mesa with your package manager (on Debian: $apt)." >&2
    exit 1
fi

if [ "$(id -u)" != 0 ]; then
    echo "No suitable graphics adapter was found. Install Mesa's software driver with this, then run make again:" >&2
    echo "    sudo sh -c '$install'" >&2
    exit 1
fi
echo "No suitable graphics adapter was found, so Mesa's software driver will be installed: $install"
sh -c "$install"
ARCADE_HEADLESS=1 "$1" -c "$probe"
