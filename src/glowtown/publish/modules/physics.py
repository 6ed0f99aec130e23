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
# The package's `init` decodes a copy of its WebAssembly from base64, which compresses badly and is slow to read.
_INIT = re.compile(rb'(function \w+\()(\)\{[^"]{0,100}module_or_path:)\w+\.toByteArray\("AGFzbQ[^"]+"\)\.buffer')


def prepare(cache: Path, report: Callable[[str], None]) -> dict[str, bytes]:
    files = from_npm(fetch(RAPIER, cache, report))
    licence, wasm = files["LICENSE"], files["dist/rapier_wasm3d_bg.wasm"]
    script, changes = _INIT.subn(rb"\1wasm\2wasm", files["dist/rapier.mjs"])
    assert changes == 1
    notice = b"// Rapier (Apache-2.0), changed so that init() takes its WebAssembly as an argument.\n"
    script = notice + script.partition(b"//# sourceMappingURL")[0]
    return {"rapier.mjs": script, "rapier.wasm": wasm, "licences/rapier.txt": licence}
