"""The files that a module's name may mean, for running a script and for finding what it needs."""

import posixpath


def lua_files(name: str, folder: str) -> list[str]:
    """`name` is as `require` is given it."""
    stem = posixpath.join(folder, "") + name.removesuffix(".lua").replace(".", "/")
    return [f"{stem}.lua", f"{stem}/init.lua"]


def python_files(stem: str) -> list[str]:
    """`stem` is a path without its suffix."""
    return [f"{stem}.py", posixpath.join(stem, "__init__.py")]
