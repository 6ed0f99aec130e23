"""The API as one Markdown page, for both languages."""

import dataclasses
import inspect
from collections.abc import Mapping, Sequence
from typing import get_args

from glowtown.core.api import Anchor
from glowtown.scripting.bindings.helpers import ALIASES, HELPERS, QUAT_DOC, VEC3_DOC
from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.scripting.bindings.members import REQUIRED, Method, Parameter, Property, member_names, reachable
from glowtown.scripting.bindings.spelling import python_type, python_value

_INTRODUCTION = """\
# API reference

This page is generated from the code. Lua and Python have the same names, and signatures are written in Python.

| Python | Lua |
|---|---|
| `crate.destroy()` | `crate:destroy()` or `crate.destroy()` |
| Arguments after `*`: `game.spawn("box", name="a")` | A last table: `game.spawn("box", {name = "a"})` |
| `None`, and lists from 0 | `nil`, and lists from 1 |
| `Vec3`, a tuple of three numbers; `Quat` | `vec3`; `quat` |
| An array with three columns | A list of `vec3` |
| Any other tuple of fixed length | Several return values |
| `await wait(2)`, in an `async def` | `wait(2)` |"""
_ANCHORS = [python_value(name) for name in get_args(Anchor)]


def reference(globals: Mapping[str, type]) -> str:
    types = [(f"`{name}`", doc) for name, (_, doc) in ALIASES.items()]
    types.append(("`Anchor`", f"A place on the screen: {', '.join(_ANCHORS)}."))
    blocks = [_INTRODUCTION, _table(("Type", "Meaning"), types)]
    hooks = [
        (
            f"`{name}({', '.join(hook.parameters)})`",
            "Entity" if hook.for_entities else "Any",
            hook.doc + " It can't wait." * (not hook.may_wait),
        )
        for name, hook in HOOKS.items()
    ]
    blocks += ["## Hooks", _table(("Hook", "Script", "When it is called"), hooks)]
    for cls, members in reachable(globals.values()).items():
        blocks += [f"## {cls.__name__}", *(f"The global `{name}`." for name in globals if globals[name] is cls)]
        # A dataclass without a docstring gets its signature for one.
        if cls.__doc__ and not (dataclasses.is_dataclass(cls) and cls.__doc__.startswith(f"{cls.__name__}(")):
            blocks.append(inspect.cleandoc(cls.__doc__))
        if rows := [_property(one) for one in members if isinstance(one, Property)]:
            blocks.append(_table(("Property", "Type", "Settable", "Meaning"), rows))
        entries = [_entry(_signature(one), one.doc) for one in members if isinstance(one, Method)]
        entries += [_python_only(cls, name) for name in member_names(cls, python_only=True)]
        blocks += ["\n".join(entries)] * bool(entries)
    helpers = [(f"`{one.name}({one.parameters})`", one.returns and f"`{one.returns}`", one.doc) for one in HELPERS]
    blocks += ["## Only in Lua", VEC3_DOC, QUAT_DOC, _table(("Function", "Returns", "Meaning"), helpers)]
    return "\n\n".join(blocks) + "\n"


def _table(heads: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    lines = [" | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) for row in (heads, *rows)]
    return "\n".join([f"| {lines[0]} |", "|---" * len(heads) + "|", *(f"| {line} |" for line in lines[1:])])


def _property(one: Property) -> tuple[str, ...]:
    settable = "" if not one.accepts else "yes" if one.accepts == one.kind else f"`{python_type(one.accepts)}`"
    return f"`{one.name}`", f"`{python_type(one.kind)}`", settable, one.doc


def _entry(signature: str, doc: str) -> str:
    return f"- {signature}" + f"<br>\n  {' '.join(doc.split())}" * bool(doc)


def _python_only(cls: type, name: str) -> str:
    found = getattr(cls, name)
    if callable(found):
        given = list(inspect.signature(found).parameters.values())[1:]
        name += str(inspect.Signature([parameter.replace(annotation=REQUIRED) for parameter in given]))
    return _entry(f"`{name}`", f"Only in Python. {inspect.getdoc(found) or ''}")


def _signature(method: Method) -> str:
    star = [f"*{_parameter(method.rest)}"] if method.rest else ["*"] * bool(method.options)
    parameters = [*map(_parameter, method.parameters), *star, *map(_parameter, method.options)]
    returns = "" if method.returns.name == "none" else f" -> {python_type(method.returns)}"
    return f"**`{method.name}`**`({', '.join(parameters)}){returns}`"


def _parameter(parameter: Parameter) -> str:
    default = "" if parameter.default is REQUIRED else f" = {python_value(parameter.default)}"
    return f"{parameter.name}: {python_type(parameter.kind).replace(' | '.join(_ANCHORS), 'Anchor')}{default}"
