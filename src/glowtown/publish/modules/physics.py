"""Rapier for the browser."""

import re
from collections.abc import Callable
from pathlib import Path

from glowtown.publish.archives import from_npm
from glowtown.publish.downloads import Package, fetch

RAPIER = Package(
    "@dimforge/rapier3d-compat",
    "0.21.0",
    "dimforge-rapier3d-compat-0.21.0.tgz",
    "e036e2e958b8d314b5731cbae256d3c4e42198cda8a56bf3b25fce983ded05b4",
)
# The package's `init` is asynchronous, and a game may first need physics in the middle of a tick. It also decodes a
# copy of its WebAssembly from base64, which compresses badly and is slow to read.
_CHANGES = (
    (rb"async (function \w+\(\w+\)\{if\(void 0!==\w+\)return \w+;)", rb"\1"),
    (rb"await async function\((\w+),(\w+)\)\{.{0,900}?\}\(await \1,\2\)", rb"instantiate(\1,\2)"),
    (
        rb'(function \w+\()\)\{return[^"]{0,80}yield (\w+\(\{module_or_path:)'
        rb'\w+\.toByteArray\("[^"]+"\)\.buffer\}\)\}\)\)',
        rb"\1wasm){\2wasm})",
    ),
)


def prepare(cache: Path, report: Callable[[str], None]) -> dict[str, bytes]:
    files = from_npm(fetch(RAPIER, cache, report))
    licence, wasm = files["LICENSE"], files["dist/rapier_wasm3d_bg.wasm"]
    script = files["dist/rapier.cjs"].partition(b"//# sourceMappingURL")[0]
    for pattern, replacement in _CHANGES:
        script, changes = re.subn(pattern, replacement, script)
        assert changes == 1
    notice = b"// Rapier (Apache-2.0), changed so that init() takes its WebAssembly, and returns when it is ready.\n"
    return {"rapier.js": notice + script, "rapier.wasm": wasm, "licences/rapier.txt": licence}
