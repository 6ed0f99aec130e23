"""The part of a site that is the same for every game: Pyodide, NumPy and the engine, trimmed and precompiled."""

import hashlib
import json
import re
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

from glowtown.archive import cache_folder
from glowtown.core.claims import temporary_folder
from glowtown.core.files import atomic_file
from glowtown.publish.archives import from_npm, from_zip, make_bundle, to_zip, with_xz, within
from glowtown.publish.downloads import NUMPY, PYODIDE, fetch, node_command, run_tool

_ENGINE = Path(__file__).parent.parent
SITE_PACKAGES = "/lib/python3.14/site-packages/"
_DESKTOP_ONLY = (
    "cli/",
    "doctor/",
    "editor/",
    "osm/",
    "playtest/",
    "publish/",
    "data/",
    "gpu/opengl",
    "mesh/glb",
    "archive/remote/",
    "assets/formats/",
    "assets/repair",
    "assets/importing",
    "assets/worker",
)
# Tools for a terminal, and protocols that a page can't speak. They go only to a site that may import them.
RARE_STDLIB = (
    "_pyrepl/", "multiprocessing/", "unittest/", "wsgiref/", "xmlrpc/", "doctest.", "pdb.", "pydoc.", "imaplib.",
    "smtplib.", "poplib.", "mailbox.", "optparse.", "pickletools.", "http/server.", "http/cookiejar.",
)  # fmt: skip
# What Pyodide, NumPy and the engine import before a game is shown. The rest of the library can come later.
_FIRST_STDLIB = """
    __future__ _collections_abc _colorize _compat_pickle _opcode_metadata _py_warnings _pyodide _sitebuiltins
    _weakrefset abc annotationlib ast asyncio base64 bisect bz2 codecs codeop collections compression concurrent
    contextlib contextvars copy copyreg ctypes dataclasses datetime decimal difflib dis encodings enum fnmatch fractions
    functools genericpath glob hashlib heapq importlib inspect io ipaddress json keyword linecache locale logging lzma
    ntpath numbers opcode operator os pathlib pickle platform posixpath pyodide queue random re reprlib selectors shlex
    shutil signal site socket ssl stat statistics string struct subprocess sysconfig tempfile textwrap threading token
    tokenize tomllib traceback types typing urllib warnings weakref zipfile zipimport
"""
# What is for other systems, or only for a terminal.
_UNUSED_STDLIB = re.compile(
    r"windows_|proactor|ctypes/(macholib|_aix|wintypes)|/__main__\.py|asyncio/tools|json/tool|pyodide/(console|_nodesock)"
)
_UNUSED_NUMPY = ("numpy/f2py/", "numpy/testing/", "numpy/_pyinstaller/", "numpy/random/_examples/", "numpy/conftest")
_LATER_NUMPY = (
    "numpy/random/", "numpy/fft/", "numpy/polynomial/", "numpy/linalg/lapack_lite", "numpy/ctypeslib/",
    "numpy/_core/defchararray", "numpy/_core/strings", "numpy/lib/recfunctions", "numpy/lib/_user_array",
    "numpy/ma/mrecords", "numpy/ma/testutils",
)  # fmt: skip
_NUMPY_DOCSTRINGS = ("numpy/_core/_add_newdocs.py", "numpy/_core/_add_newdocs_scalars.py")
"""NumPy imports these, which only give docstrings to its compiled parts."""
_RECIPE = ("runtime.py", "modules.py", "archives.py", "downloads.py", "precompile.mjs")
"""The code whose results are cached."""

Files = dict[str, bytes]
_SCRIPT = Path(__file__).with_name("precompile.mjs")


def prepare_runtime(report: Callable[[str], None]) -> Files:
    """pyodide.js, pyodide-core.js, NumPy's licences, the libraries' files.json, and the bundles.

    Those are python, library-later, library-rare, numpy and engine .bin.
    """
    cache = cache_folder() / "runtime"

    def libraries() -> Files:
        package = from_npm(fetch(PYODIDE, cache, report))
        wheel = from_zip(fetch(NUMPY, cache, report))
        report("Compiling Python and NumPy for the browser, which is needed only once ...")
        return _prepare_libraries(package, wheel)

    def engine() -> Files:
        compiled = precompile(from_npm(fetch(PYODIDE, cache, report)), sources)
        return {"engine.bin": with_xz(_site_packages(compiled))}

    sources = _engine_files()
    return cached(cache, "libraries", {}, libraries) | cached(cache, "engine", sources, engine)


def cached(cache: Path, kind: str, inputs: Files, make: Callable[[], Files]) -> Files:
    """The newest result of each kind is kept. A damaged one fails its zip's checksums, and is made again."""
    recipe = {name: Path(__file__).with_name(name).read_bytes() for name in _RECIPE}
    path = cache / f"{kind}-{hashlib.sha256(to_zip(recipe | inputs)).hexdigest()[:16]}.zip"
    try:
        return from_zip(path.read_bytes())
    except (OSError, zipfile.BadZipFile):
        files = make()
    for outdated in cache.glob(f"{kind}-*.zip"):
        outdated.unlink(missing_ok=True)
    with atomic_file(path) as file:
        file.write(to_zip(files))
    return files


def squeezed(name: str, bundle: bytes) -> bytes:
    """A third smaller, and slower to unpack. It can't be one that comes later."""
    cache = cache_folder() / "runtime"
    return cached(cache, f"squeezed-{name}", {name: bundle}, lambda: {name: with_xz(bundle)})[name]


def _engine_files() -> Files:
    paths = sorted(path for path in _ENGINE.rglob("*") if path.suffix in (".py", ".glsl", ".lua"))
    names = {path.relative_to(_ENGINE).as_posix(): path for path in paths}
    wanted = [name for name in names if not name.startswith(_DESKTOP_ONLY) and "desktop" not in name]
    return {f"glowtown/{name}": names[name].read_bytes() for name in wanted}


def _prepare_libraries(pyodide: Files, wheel: Files) -> Files:
    stdlib = {
        name: data for name, data in from_zip(pyodide["python_stdlib.zip"]).items() if not _UNUSED_STDLIB.search(name)
    }
    wanted = stdlib | {
        name: data
        for name, data in wheel.items()
        if name.endswith((".py", ".so")) and not name.startswith(_UNUSED_NUMPY)
        if "/tests/" not in name and "_tests." not in name
    }
    compiled = precompile(pyodide, wanted | dict.fromkeys(_NUMPY_DOCSTRINGS, b""))
    numpy = {name: compiled.pop(name) for name in list(compiled) if name.startswith("numpy/")}
    later = {name: numpy.pop(name) for name in list(numpy) if name.startswith(_LATER_NUMPY)}
    notices = [
        f"==== {name.partition('/licenses/')[2]} ====\n\n".encode() + data
        for name, data in wheel.items()
        if ".dist-info/licenses/" in name
    ]
    rare = {name: compiled.pop(name) for name in list(compiled) if name.startswith(RARE_STDLIB)}
    first = {name: compiled.pop(name) for name in list(compiled) if re.split("[/.]", name)[0] in _FIRST_STDLIB.split()}
    # The zip is left uncompressed: the bundle's gzip packs it tighter, and the browser unpacks that faster.
    python = {"wasm": pyodide["pyodide.asm.wasm"]}
    python["lock"] = json.dumps(json.loads(pyodide["pyodide-lock.json"]) | {"packages": {}}).encode()
    return {
        "pyodide.js": pyodide["pyodide.mjs"].partition(b"//# sourceMappingURL")[0],
        "pyodide-core.js": pyodide["pyodide.asm.mjs"],
        "python.bin": make_bundle(python | {"stdlib": to_zip(first)}),
        "library-later.bin": _site_packages(compiled | later),
        "library-rare.bin": _site_packages(rare),
        "files.json": json.dumps([name for name in wanted if name.endswith((".py", ".so"))]).encode(),
        "numpy.bin": _site_packages(numpy),
        "numpy.txt": b"\n\n".join(notices),
    }


def _site_packages(files: Files) -> bytes:
    return make_bundle(within(SITE_PACKAGES, files))


def precompile(pyodide: Mapping[str, bytes], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`files`, with each .py replaced by a .pyc that has no docstrings. `pyodide` is its npm package's files.

    The browser starts three times faster from bytecode, which only Pyodide's own Python can make.
    """
    with temporary_folder() as folder:
        for file, data in pyodide.items():
            (folder / file).write_bytes(data)
        (folder / "sources.zip").write_bytes(to_zip(files))
        command = [*node_command("node"), str(_SCRIPT)]
        run_tool(command, folder, "The web player could not be compiled. Check that Node.js works, or upgrade it.")
        return from_zip((folder / "compiled.zip").read_bytes())
