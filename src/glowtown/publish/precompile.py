"""Compiles Python for the browser, which starts three times faster from bytecode. Only Pyodide's own Python can."""

import io
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from glowtown.publish.node import node_command, run_tool

_SCRIPT = Path(__file__).with_name("precompile.mjs")


def precompile(pyodide: Mapping[str, bytes], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`files`, with each .py replaced by a .pyc that has no docstrings. `pyodide` is its npm package's files."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, data in pyodide.items():
            (folder / file).write_bytes(data)
        (folder / "sources.zip").write_bytes(to_zip(files, zipfile.ZIP_STORED))
        command = [*node_command("node"), str(_SCRIPT)]
        run_tool(command, folder, "The web player could not be compiled. Check that Node.js works, or upgrade it.")
        return from_zip((folder / "compiled.zip").read_bytes())


def from_zip(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def to_zip(files: Mapping[str, bytes], compression: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return buffer.getvalue()
