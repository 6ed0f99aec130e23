"""Which optional modules a game uses, and what a site needs for each, fetched and trimmed for the browser."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from glowtown.core.folders import cache_folder
from glowtown.core.text import decode_text
from glowtown.level.project import SCRIPT_SUFFIXES, GameSettings
from glowtown.publish.archives import from_npm, from_zip, make_bundle
from glowtown.publish.downloads import Package, fetch
from glowtown.publish.runtime import SITE_PACKAGES, Files, cached

WASMOON = Package(
    "wasmoon", "1.16.0", "wasmoon-1.16.0.tgz", "7a07cb6d39af10911fabd50740833477b18b47b6f03148f15218edf474c8af56"
)
RAPIER = Package(
    "@dimforge/rapier3d-compat",
    "0.21.0",
    "dimforge-rapier3d-compat-0.21.0.tgz",
    "e036e2e958b8d314b5731cbae256d3c4e42198cda8a56bf3b25fce983ded05b4",
)
# The package's `init` is asynchronous, and a game may first need physics in the middle of a tick. It also decodes a
# copy of its WebAssembly from base64, which compresses badly and is slow to read.
_RAPIER_CHANGES = (
    (rb"async (function \w+\(\w+\)\{if\(void 0!==\w+\)return \w+;)", rb"\1"),
    (rb"await async function\((\w+),(\w+)\)\{.{0,900}?\}\(await \1,\2\)", rb"instantiate(\1,\2)"),
    (
        rb'(function \w+\()\)\{return[^"]{0,80}yield (\w+\(\{module_or_path:)'
        rb'\w+\.toByteArray\("[^"]+"\)\.buffer\}\)\}\)\)',
        rb"\1wasm){\2wasm})",
    ),
)
IMGUI = Package(
    "imgui-bundle",
    "1.93.0",
    "imgui_bundle-1.93.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "9bba2f050057752a52b9073a0abe5cfe5e27e5ed53fec5ace07ea3166be4c28c",
)
_IMGUI_FILE = "imgui_bundle/_imgui_bundle.cpython-314-wasm32-emscripten.so"


def _lua(cache: Path, report: Callable[[str], None]) -> Files:
    """wasmoon's build of it."""
    files = from_npm(fetch(WASMOON, cache, report))
    # Given `exports` and `module`, it fills them in, and leaves the page's globals alone.
    script = b"const exports = {}, module = {};\n%b\nexport const { LuaWasm } = exports;\n"
    return {
        "wasmoon.js": script % files["dist/index.js"],
        "glue.wasm": files["dist/glue.wasm"],
        "licences/wasmoon.txt": files["LICENSE"],
        "licences/lua.txt": Path(__file__).with_name("lua_licence.txt").read_bytes(),
    }


def _physics(cache: Path, report: Callable[[str], None]) -> Files:
    """Rapier."""
    files = from_npm(fetch(RAPIER, cache, report))
    wasm = files["dist/rapier_wasm3d_bg.wasm"]
    script = files["dist/rapier.cjs"].partition(b"//# sourceMappingURL")[0]
    for pattern, replacement in _RAPIER_CHANGES:
        script, changes = re.subn(pattern, replacement, script)
        assert changes == 1
    notice = b"// Rapier (Apache-2.0), changed so that init() takes its WebAssembly, and returns when it is ready.\n"
    return {"rapier.js": notice + script, "rapier.wasm": wasm, "licences/rapier.txt": files["LICENSE"]}


def _ui(cache: Path, report: Callable[[str], None]) -> Files:
    """Dear ImGui: imgui-bundle's compiled module, and none of its Python."""
    wheel = from_zip(fetch(IMGUI, cache, report))
    return {
        SITE_PACKAGES + _IMGUI_FILE: wheel[_IMGUI_FILE],
        f"{SITE_PACKAGES}imgui_bundle/__init__.py": b"from imgui_bundle._imgui_bundle import imgui\n",
        "licences/imgui-bundle.txt": wheel[f"imgui_bundle-{IMGUI.version}.dist-info/licenses/LICENSE"],
        "licences/inside-imgui-bundle.txt": Path(__file__).with_name("ui_licences.txt").read_bytes(),
    }


def prepare_module(name: str, report: Callable[[str], None]) -> Files:
    """Its bundle, as module.bin, and its licences."""
    cache = cache_folder() / "runtime"

    def bundle() -> Files:
        # Sound needs no library: the browser decodes and mixes.
        files = {} if name == "sound" else {"lua": _lua, "physics": _physics, "ui": _ui}[name](cache, report)
        licences = {path: files.pop(path) for path in list(files) if path.startswith("licences/")}
        return {"module.bin": make_bundle(files), **licences}

    return cached(cache, name, {}, bundle)


_SIGNS = {"ui": r"\bui\b|\bon_ui\b", "physics": r'\b(add_)?body\b|\bphysics\b|(?i:"\s*body\s*"\s*:)', "sound": ""}
_COMMENT_LINE = re.compile(r"^\s*(--(?!\[=*\[)|#).*", re.MULTILINE)


def script_text(files: Mapping[str, bytes]) -> str:
    """Of the scripts, levels and prefabs among these files, without lines of comment."""
    texts = (decode_text(data) for name, data in files.items() if name.lower().endswith((*SCRIPT_SUFFIXES, ".json")))
    return _COMMENT_LINE.sub("", "\n".join(texts))


def modules_of(settings: GameSettings, files: Mapping[str, bytes]) -> dict[str, bool]:
    """Each module that the game could use, and whether it seems to. A wrong guess costs a page only a wait."""
    text = script_text(files)
    lua = {"lua": True} if any(name.lower().endswith(".lua") for name in files) else {}
    wanted = [name for name in _SIGNS if settings.wants(name)]
    return lua | {name: settings.modules.get(name, bool(re.search(_SIGNS[name], text))) for name in wanted}
