"""Runs a Python file's top level a statement at a time, so that a reload can pass over those that haven't changed."""

import __future__

import ast
import inspect
from collections import Counter
from dataclasses import dataclass
from types import CodeType
from typing import Any

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Statement:
    code: CodeType
    meaning: str
    """The same wherever it is, and however it is laid out."""
    always_runs: bool
    reads: frozenset[str]
    """The names that an assignment of a constant depends on, such as `cfg.SPEED` for `x = cfg.SPEED * 2`."""


def compile_statements(text: str, path: str) -> list[Statement]:
    flags = compile(text, path, "exec", dont_inherit=True).co_flags & __future__.annotations.compiler_flag
    statements = []
    for node in ast.parse(text, path).body:
        code = compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True)
        parts = list(ast.walk(node))
        is_formula = isinstance(node, ast.Assign | ast.AnnAssign) and not any(type(p) is ast.Call for p in parts)
        names = [part for part in parts if isinstance(part, ast.Name | ast.Attribute) and is_formula]
        reads = {name.id if isinstance(name, ast.Name) else name.attr for name in names if type(name.ctx) is ast.Load}
        statements.append(Statement(code, ast.dump(node), isinstance(node, _DEFINITIONS), frozenset(reads)))
    return statements


def run_statements(statements: list[Statement], namespace: dict[str, Any], done: list[str], changed: set[str]) -> None:
    """`done` holds the meanings of those that ran before. Names that get a new value are added to `changed`."""
    if not done:
        for statement in statements:
            exec(statement.code, namespace)
            done.append(statement.meaning)
        return
    earlier = Counter(done)
    before = dict(namespace)
    undo: list[tuple[object, str, object]] = []
    try:
        for statement in statements:
            earlier[statement.meaning] -= 1
            is_new = earlier[statement.meaning] < 0
            if is_new or statement.always_runs or statement.reads & changed:
                exec(statement.code, namespace)
                done += [statement.meaning] * is_new
                for name in filter(before.__contains__, statement.code.co_names):
                    if name in namespace and namespace[name] is not before[name]:
                        if statement.always_runs:
                            namespace[name] = _renewed(before[name], namespace[name], namespace["__name__"], undo)
                        if namespace[name] is not before[name]:
                            changed.add(name)
    except Exception:
        namespace.update(before)
        for target, name, value in reversed(undo):
            setattr(target, name, value)
        done[:] = (Counter(done) - -earlier).elements()
        raise
    done[:] = [statement.meaning for statement in statements]
    mentioned = {name for statement in statements for name in statement.code.co_names}
    for name, value in before.items():
        if inspect.isfunction(value) and value.__globals__ is namespace and value.__qualname__ == name not in mentioned:
            namespace.pop(name, None)


def _renewed(old: Any, new: Any, module: str, undo: list[tuple[object, str, object]]) -> Any:
    """The old function or class with the new code, so that timers and existing objects get it too."""
    if getattr(old, "__module__", None) != module or getattr(new, "__module__", None) != module:
        return new
    if inspect.isfunction(old) and inspect.isfunction(new) and not old.__closure__ and not new.__closure__:
        for name in ("__code__", "__defaults__", "__kwdefaults__"):
            undo.append((old, name, getattr(old, name)))
            setattr(old, name, getattr(new, name))
        return old
    if type(old) is type and type(new) is type and old.__bases__ == new.__bases__:
        for name, value in vars(new).items():
            for cell in getattr(value, "__closure__", None) or ():
                if cell.cell_contents is new:
                    cell.cell_contents = old  # for super()
            if name not in ("__dict__", "__weakref__") and not inspect.ismemberdescriptor(value):
                undo.append((old, name, vars(old).get(name, value)))
                setattr(old, name, value)
        return old
    return new
