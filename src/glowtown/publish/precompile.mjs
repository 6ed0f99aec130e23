// Turns sources.zip into compiled.zip, in the current folder, which also holds Pyodide.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
const pyodide = await loadPyodide({ indexURL: process.cwd() });
pyodide.FS.writeFile("sources.zip", readFileSync("sources.zip"));
pyodide.runPython(`
import importlib.util, marshal, zipfile

# These flags say that there is no source to check the bytecode against.
header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
with zipfile.ZipFile("sources.zip") as sources, zipfile.ZipFile("compiled.zip", "w") as compiled:
    for name in sources.namelist():
        data = sources.read(name)
        if name.endswith(".py"):
            # Pyodide reads its own docstrings. Asserts are kept in the engine, as they are on the desktop.
            level = 0 if name.startswith(("_pyodide/", "pyodide/", "glowtown/")) else 2
            name, data = name + "c", header + marshal.dumps(compile(data, name, "exec", dont_inherit=True, optimize=level))
        compiled.writestr(name, data)
`);
writeFileSync("compiled.zip", pyodide.FS.readFile("compiled.zip"));
