"""Imports Dear ImGui, which is safe before or after the window opens."""

import os
import sys
from importlib import import_module
from typing import Any

from glowtown.core.errors import GlowtownError


def _import_bundle() -> Any:
    if sys.platform != "linux":
        return import_module("imgui_bundle")
    # It links to GLFW, and gets the window's copy if that is loaded. On Wayland, that copy lacks two X11 functions.
    # We call none of them, so they need never be looked up.
    flags = sys.getdlopenflags()
    sys.setdlopenflags(os.RTLD_LAZY)
    try:
        return import_module("imgui_bundle")
    finally:
        sys.setdlopenflags(flags)


try:
    _bundle = _import_bundle()
except ImportError as error:
    raise GlowtownError(f"The ui needs Dear ImGui, which did not load ({error}). Reinstall imgui-bundle.") from error

imgui: Any = _bundle.imgui
