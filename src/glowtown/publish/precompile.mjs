// Turns sources.zip into compiled.zip, in the current folder, which also holds Pyodide.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
// A traceback has no source to underline, so columns are left out.
const pyodide = await loadPyodide({ indexURL: process.cwd(), env: { PYTHONNODEBUGRANGES: "1" } });
pyodide.FS.writeFile("sources.zip", readFileSync("sources.zip"));
pyodide.runPython(`
import ast, importlib.util, marshal, zipfile

# Scripts' bindings are made from signatures, but never from those in these folders.
FOLDERS = "ai archive assets city drivers fonts gpu level lua mesh net physics project render runtime sim sound ui"
INTERNAL = tuple(f"glowtown/{folder}/" for folder in FOLDERS.split())

def abridged(name, source):
    """Each class gets a docstring of one letter: a dataclass that has none is slow to make its own."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if hasattr(node, "col_offset"):  # a traceback has no source to underline
            node.col_offset = node.end_col_offset = 0
        if name.startswith(INTERNAL) and isinstance(node, (ast.arg, ast.FunctionDef)):
            setattr(node, "annotation" if isinstance(node, ast.arg) else "returns", None)
        if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef)):
            has_one = ast.get_docstring(node, clean=False) is not None
            if has_one or isinstance(node, ast.ClassDef):
                node.body[:has_one] = [ast.Expr(ast.Constant("-"))]
    return ast.fix_missing_locations(tree)

# These flags say that there is no source to check the bytecode against.
header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
with zipfile.ZipFile("sources.zip") as sources, zipfile.ZipFile("compiled.zip", "w") as compiled:
    for name in sources.namelist():
        data = sources.read(name)
        if name.endswith(".py"):
            # Pyodide reads its own docstrings. Asserts are kept in the engine, as they are on the desktop.
            level = 0 if name.startswith(("_pyodide/", "pyodide/", "glowtown/")) else 2
            data = abridged(name, data) if name.startswith("glowtown/") else data
            name, data = name + "c", header + marshal.dumps(compile(data, name, "exec", dont_inherit=True, optimize=level))
        compiled.writestr(name, data)
`);
writeFileSync("compiled.zip", pyodide.FS.readFile("compiled.zip"));
