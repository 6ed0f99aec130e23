"""Lua for the browser: wasmoon's build of it."""

from collections.abc import Callable
from pathlib import Path

from glowtown.publish.archives import from_npm
from glowtown.publish.downloads import Package, fetch

WASMOON = Package(
    "wasmoon", "1.16.0", "wasmoon-1.16.0.tgz", "7a07cb6d39af10911fabd50740833477b18b47b6f03148f15218edf474c8af56"
)


def prepare(cache: Path, report: Callable[[str], None]) -> dict[str, bytes]:
    files = from_npm(fetch(WASMOON, cache, report))
    # Given `exports` and `module`, it fills them in, and leaves the page's globals alone.
    script = b"const exports = {}, module = {};\n%b\nexport const { LuaWasm } = exports;\n"
    return {
        "wasmoon.js": script % files["dist/index.js"],
        "glue.wasm": files["dist/glue.wasm"],
        "licences/wasmoon.txt": files["LICENSE"],
        "licences/lua.txt": Path(__file__).with_name("lua_licence.txt").read_bytes(),
    }
