"""Dear ImGui for the browser: imgui-bundle's compiled module and two fonts, and none of its Python."""

from collections.abc import Callable
from pathlib import Path

from glowtown.publish.archives import from_zip
from glowtown.publish.downloads import Package, fetch
from glowtown.publish.runtime import SITE_PACKAGES

IMGUI = Package(
    "imgui-bundle",
    "1.93.0",
    "imgui_bundle-1.93.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "9bba2f050057752a52b9073a0abe5cfe5e27e5ed53fec5ace07ea3166be4c28c",
)
_FONTS = "imgui_bundle/assets/fonts/Roboto/"
_KEPT = (
    "imgui_bundle/_imgui_bundle.cpython-314-wasm32-emscripten.so",
    f"{_FONTS}Roboto-Regular.ttf",
    f"{_FONTS}Roboto-Bold.ttf",
)


def prepare(cache: Path, report: Callable[[str], None]) -> dict[str, bytes]:
    wheel = from_zip(fetch(IMGUI, cache, report))
    return {
        **{SITE_PACKAGES + name: wheel[name] for name in _KEPT},
        f"{SITE_PACKAGES}imgui_bundle/__init__.py": b"from imgui_bundle._imgui_bundle import imgui\n",
        "licences/imgui-bundle.txt": wheel[f"imgui_bundle-{IMGUI.version}.dist-info/licenses/LICENSE"],
        "licences/inside-imgui-bundle.txt": Path(__file__).with_name("ui_licences.txt").read_bytes(),
        "licences/roboto.txt": wheel[f"{_FONTS}LICENSE.txt"],
    }
