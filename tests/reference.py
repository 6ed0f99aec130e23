"""The API as one Markdown page for both languages, with a heading for each member and links between them."""

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, get_args

from glowtown.core.api import Anchor
from glowtown.drivers.described import GLOBALS
from glowtown.editor.api import Editor
from glowtown.scripting.bindings.helpers import ALIASES, HELPERS, QUAT_DOC, VEC3_DOC
from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.scripting.bindings.members import REQUIRED, Method, Parameter, Property, member_names, reachable
from glowtown.scripting.bindings.spelling import python_type, python_value
from glowtown.scripting.bindings.stubs import classes_with_colons

_INTRODUCTION = """\
# API reference

This page is generated from the code. Lua and Python have the same names, and signatures are written in Python.

| Python | Lua |
|---|---|
| `crate.destroy()` | `crate:destroy()` or `crate.destroy()` |
| Arguments after `*`: `game.spawn("box", name="a")` | A last table: `game.spawn("box", {name = "a"})` |
| `None`, and lists from 0 | `nil`, and lists from 1 |
| An array with three columns | A list of `vec3` |
| A tuple of fixed length, other than a `Vec3` | Several return values |
| `await wait(2)`, in an `async def` | `wait(2)` |"""
_ANCHORS = [python_value(name) for name in get_args(Anchor)]
_TYPES = {
    "Vec3": "A position or a direction: x, y and z, with Y up. In Python it is a "
    f"[`glowtown.Vec3`](python.md#vec3). In Lua, {VEC3_DOC}",
    "Quat": f"A quaternion. In Python it is a [`glowtown.Quat`](python.md#quat). In Lua, {QUAT_DOC}",
    **{name: doc for name, (_, doc) in ALIASES.items()},
    "Anchor": f"A place on the screen: {', '.join(_ANCHORS)}.",
}
_LONGEST_INLINE = 100  # letters of parameters; beyond it, each gets a line
_FROM_LUA = {"number": "float", "integer": "int", "string": "str", "boolean": "bool", "vec3[]": "list[Vec3]"}


class _Entry(NamedTuple):
    heading: str
    signature: str
    doc: str


def reference_text(globals: Mapping[str, type] = GLOBALS | {"editor": Editor}) -> str:
    helpers = [_Entry(one.name, _call(one.name, one.parameters, one.returns), one.doc) for one in HELPERS]
    sections = [
        ("Types", "The kinds of value that signatures name.", [_Entry(name, "", doc) for name, doc in _TYPES.items()]),
        ("Hooks", "The functions that a script may define, for the engine to call.", [*_hooks()]),
        *_classes(globals),
        ("Only in Lua", "The functions that Lua scripts have besides the API.", helpers),
    ]
    targets = {entry.heading: _slug(entry.heading) for _, _, entries in sections for entry in entries}
    # An anchor drops dots and capitals, so GamePhysics would otherwise share one with game.physics.
    titles = {name: name + " (class)" * (_slug(name) in targets.values()) for name, _, _ in sections}
    targets |= {name: _slug(title) for name, title in titles.items()}
    types = {name: slug for name, slug in targets.items() if name[0].isupper()} | {"vec3": "vec3", "quat": "quat"}
    blocks = [_INTRODUCTION]
    for name, about, entries in sections:
        index = (f"[{one.heading.rpartition('.')[2]}](#{targets[one.heading]})" for one in entries)
        blocks += [f"## {titles[name]}", _linked_prose(about, targets), ", ".join(sorted(index))]
        for heading, signature, doc in entries:
            blocks += [f"### {heading}", signature and _linked_code(signature, types), _linked_prose(doc, targets)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _slug(heading: str) -> str:
    """The anchor that both GitHub and the site give to a heading."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def _linked_prose(text: str, targets: Mapping[str, str]) -> str:
    """A bare word such as `start` may be a parameter, so only a hook or a dotted name is linked."""
    return re.sub(r"`(on_\w+|\w+\.[\w.]+)`", lambda at: _link(at[0], targets.get(at[1])), text)


def _linked_code(signature: str, types: Mapping[str, str]) -> str:
    """Backticks can't hold links, so this is HTML, within which Markdown's own signs need escaping."""
    escaped = re.sub(r"[*\[\]]", r"\\\g<0>", signature)
    linked = re.sub(r"(?<=[ |\[])\w+", lambda at: _link(at[0], types.get(at[0])), escaped)
    return f'<code class="signature">{linked}</code>'


def _link(text: str, slug: str | None) -> str:
    return f"[{text}](#{slug})" if slug else text


def _hooks() -> Iterator[_Entry]:
    for name, hook in HOOKS.items():
        given = ", ".join(f"{key}: {_FROM_LUA.get(kind, kind)}" for key, kind in hook.parameters.items())
        given = given.replace("|", " | ").replace("vec3", "Vec3")
        notes = " It is for an entity's script." * hook.for_entities + " It can't wait." * (not hook.may_wait)
        yield _Entry(name, _call(name, given, hook.returns), hook.doc + notes)


def _classes(globals: Mapping[str, type]) -> Iterator[tuple[str, str, list[_Entry]]]:
    """Members are headed as a script reaches them: `ui.button`, `game.city.blast`, or `wall.health` for one of many."""
    classes = reachable(globals.values())
    many = classes_with_colons(globals, classes)
    owners = {cls: name for name, cls in globals.items()}
    for name, root in globals.items():
        for one in classes[root]:
            if isinstance(one, Property):
                owners.setdefault(one.kind.cls, f"{name}.{one.name}")
    for cls in dict.fromkeys([*globals.values(), *sorted(classes, key=lambda cls: cls.__name__)]):
        owner = re.sub(r"\B(?=[A-Z])", "_", cls.__name__).lower() if cls in many else owners[cls]
        entries = [_Entry(f"{owner}.{one.name}", _signature(one), one.doc) for one in classes[cls]]
        entries += [_python_only(cls, owner, name) for name in member_names(cls, python_only=True)]
        named = "".join(f"The global `{name}`. " for name in globals if globals[name] is cls)
        yield cls.__name__, named + inspect.cleandoc(cls.__doc__ or ""), entries


def _python_only(cls: type, owner: str, name: str) -> _Entry:
    found = getattr(cls, name)
    signature = name
    if callable(found):
        given = list(inspect.signature(found).parameters.values())[1:]
        signature += str(inspect.Signature([parameter.replace(annotation=REQUIRED) for parameter in given]))
    return _Entry(f"{owner}.{name}", signature, f"Only in Python. {inspect.getdoc(found) or ''}")


def _signature(one: Property | Method) -> str:
    if isinstance(one, Property):
        gives = python_type(one.kind)
        takes = one.accepts and python_type(one.accepts)
        access = "read-only" if not takes else "settable" if takes == gives else f"set with {takes}"
        return f"{one.name}: {gives} ({access})"
    star = [f"*{_parameter(one.rest)}"] if one.rest else ["*"] * bool(one.options)
    parameters = [*map(_parameter, one.parameters), *star, *map(_parameter, one.options)]
    given = ", ".join(parameters)
    if len(given) > _LONGEST_INLINE:
        given = "<br>" + ", <br>".join(parameters)
    return _call(one.name, given, None if one.returns.name == "none" else python_type(one.returns))


def _call(name: str, parameters: str, returns: str | None) -> str:
    return f"{name}({parameters})" + f" → {returns}" * bool(returns)


def _parameter(parameter: Parameter) -> str:
    default = "" if parameter.default is REQUIRED else f" = {python_value(parameter.default)}"
    return f"{parameter.name}: {python_type(parameter.kind).replace(' | '.join(_ANCHORS), 'Anchor')}{default}"
