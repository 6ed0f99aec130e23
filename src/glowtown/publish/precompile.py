"""Compiles Python for the browser, which starts three times faster from bytecode. Only Pyodide's own Python can."""

from collections.abc import Mapping
from pathlib import Path

from glowtown.core.claims import temporary_folder
from glowtown.publish.archives import from_zip, to_zip
from glowtown.publish.node import node_command, run_tool

_SCRIPT = Path(__file__).with_name("precompile.mjs")


def precompile(pyodide: Mapping[str, bytes], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`files`, with each .py replaced by a .pyc that has no docstrings. `pyodide` is its npm package's files."""
    with temporary_folder() as folder:
        for file, data in pyodide.items():
            (folder / file).write_bytes(data)
        (folder / "sources.zip").write_bytes(to_zip(files))
        command = [*node_command("node"), str(_SCRIPT)]
        run_tool(command, folder, "The web player could not be compiled. Check that Node.js works, or upgrade it.")
        return from_zip((folder / "compiled.zip").read_bytes())
