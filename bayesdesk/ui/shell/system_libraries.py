"""Checks, before Qt is started, for what it would abort without on Linux."""

import ctypes
import os
import sys

from bayesdesk.text.translation import tr

# Each library, and the packages that hold it on Debian or Ubuntu and on Fedora.
ALWAYS = {
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
ON_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    **{
        f"libxcb-{name}.so.{version}": (f"libxcb-{name}{version}", "libxcb")
        for name, version in (
            ("randr", 0),
            ("render", 0),
            ("shape", 0),
            ("shm", 0),
            ("sync", 1),
            ("xfixes", 0),
            ("xkb", 1),
        )
    },
}


def obstacle(platform: str = "") -> str:
    """Why no window can open on this Qt platform, and what to do about it; empty if one can."""
    if not sys.platform.startswith("linux"):
        return ""
    platform = (
        platform or os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    )
    needed = ALWAYS | (ON_X11 if platform.startswith("xcb") else {})
    if missing := [packages for name, packages in needed.items() if not _loads(name)]:
        debian, fedora = (" ".join(dict.fromkeys(names)) for names in zip(*missing))
        return tr(
            "The window needs system libraries that are not installed.\n"
            "  Debian or Ubuntu:  sudo apt install {debian}\n"
            "  Fedora:            sudo dnf install {fedora}",
            debian=debian,
            fedora=fedora,
        )
    if platform.startswith("xcb") and not os.environ.get("DISPLAY"):
        return tr("There is no display to open the window on. `bayesdesk --help` lists the commands that need none.")
    return ""


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
