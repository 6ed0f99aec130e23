"""The public surface as lines of text, each one promise, so that whatever is added to it only adds lines."""

import dataclasses
import inspect
import json
import re
import tempfile
from enum import EnumType
from pathlib import Path
from typing import Literal, Protocol, get_args, get_origin, get_type_hints

import typer.main
from support import VILLAGE, box_obj
from typer.testing import CliRunner

import glowtown
import glowtown.script
from glowtown.api.client import Client
from glowtown.cli import app
from glowtown.core.buttons import BUTTONS
from glowtown.core.fields import settings_of
from glowtown.drivers.bots.api import Bot
from glowtown.drivers.bots.finding import BUILT_IN as BOTS
from glowtown.editor.api import Editor
from glowtown.level.components import SHAPES, BodySettings, LightSettings, SoundSettings
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.level import Pin, WallEdit
from glowtown.level.objects import ModelSettings, PlacedObject
from glowtown.level.project import GameSettings, LevelSettings, PondSettings
from glowtown.level.python_settings import PythonSettings
from glowtown.level.ui_settings import UiColours, UiSettings
from glowtown.runtime.input import DEFAULT_BINDINGS
from glowtown.scripting.bindings import HOOKS
from glowtown.scripting.bindings.helpers import HELPERS
from glowtown.scripting.bindings.members import Property, reachable
from glowtown.scripting.bindings.spelling import python_type
from glowtown.sound.built_in import BUILT_IN as SOUNDS
from glowtown.world.crowd import BUILT_IN_KINDS

SOURCE = Path(glowtown.__file__).parent
MADE_BY_BACK_ENDS = (
    "Blows",
    "Clip",
    "Contact",
    "Motion",
    "Stepped",
    "Stride",
    "SweepHit",
    "UiBatch",
    "UiImage",
    "UiOutput",
)
STORED = {
    "game": GameSettings, "game.models": ModelSettings, "level": LevelSettings, "level.ponds": PondSettings,
    "level.pins": Pin, "level.pins.walls": WallEdit, "object": PlacedObject, "object.body": BodySettings,
    "object.light": LightSettings, "object.sound": SoundSettings, "game.python": PythonSettings,
    "game.ui": UiSettings, "game.ui.colours": UiColours,
}  # fmt: skip


def public_surface():
    parts = python_names(), module_names(), script_api(), built_in_names(), commands(), reports(), stored_keys()
    return sorted({line for part in (*parts, surroundings()) for line in part})


def describe_call(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"{name}()"
    for position, parameter in enumerate(parameters):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else position
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"{name}() [{place}] {parameter.name}{default}"


def describe_members(name, kind):
    for member_name in {*dir(kind), *inspect.get_annotations(kind)}:
        if not member_name.startswith("_"):
            member, full = getattr(kind, member_name, None), f"{name}.{member_name}"
            yield from describe_call(full, member) if callable(member) else [full]


def python_names():
    yield from (f"script.{name}" for name in glowtown.script.__all__)
    for name in set(glowtown.__all__) - {"modules"}:
        value = getattr(glowtown, name)
        if isinstance(value, type) and issubclass(value, Exception):
            yield f"{name}: {value.__base__.__name__}"
        else:
            yield from describe_call(name, value)
            yield from describe_members(name, value) if isinstance(value, type) else []


def module_names():
    for short_name in glowtown.modules.__all__:
        name, kind = f"modules.{short_name}", getattr(glowtown.modules, short_name)
        yield from describe_members(name, kind)
        if dataclasses.is_dataclass(kind):
            literals = {field: hint for field, hint in get_type_hints(kind).items() if get_origin(hint) is Literal}
            yield from (f'{name}.{field}: "{value}"' for field, hint in literals.items() for value in get_args(hint))
        if short_name in MADE_BY_BACK_ENDS or not (dataclasses.is_dataclass(kind) or Protocol in kind.__bases__):
            yield from describe_call(name, kind)


def accepted(kind):
    for choice in kind.choices:
        yield from python_type(choice).split(" | ") if choice.name == "literal" else [python_type(choice)]


def script_api():
    for kind, members in reachable([glowtown.Game, Client, Bot, Editor]).items():
        yield from describe_members(kind.__name__, kind)
        for member in members:
            name = f"{kind.__name__}.{member.name}"
            if isinstance(member, Property):
                yield from (f"{name} gives {one}" for one in accepted(member.kind))
                yield from (f"{name} takes {one}" for one in (accepted(member.accepts) if member.accepts else ()))
            else:
                yield from (
                    f"{name}() gives {one}" for one in accepted(member.returns) if member.returns.name != "none"
                )
                for parameter in (*member.parameters, *member.options):
                    yield from (f"{name}() {parameter.name} takes {one}" for one in accepted(parameter.kind))
    for name, hook in HOOKS.items():
        yield f"hook {name}()"
        yield from (f"hook {name}() [{at}] {one}: {kind}" for at, (one, kind) in enumerate(hook.parameters.items()))
    for helper in HELPERS:
        yield f"lua {helper.name}({helper.parameters}) {helper.returns}".strip()


def built_in_names():
    names = {
        "action": DEFAULT_BINDINGS, "bot": BOTS, "button": BUTTONS, "kind": [kind.name for kind in BUILT_IN_KINDS],
        "paint": DEFAULT_LEGEND.meanings, "shape": SHAPES, "sound": SOUNDS,
    }  # fmt: skip
    return (f"{what} {name}" for what, each in names.items() for name in each)


def commands():
    top = typer.main.get_command(app)
    for name, command in {"glowtown": top, **{f"glowtown {name}": one for name, one in top.commands.items()}}.items():
        hints = get_type_hints(inspect.unwrap(command.callback))
        for parameter in command.params:
            for spelling in parameter.opts if parameter.param_type_name == "option" else [parameter.metavar]:
                yield f"{name} {spelling}"
                yield from (f"{name} {spelling} {choice}" for choice in choices_of(hints[parameter.name]))


def choices_of(hint):
    return [choice.value for part in (hint, *get_args(hint)) if isinstance(part, EnumType) for choice in part]


def reports():
    with tempfile.TemporaryDirectory() as folder:
        (model := Path(folder, "box.obj")).write_text(box_obj((0, 0, 0), (1, 1, 1)))
        for name, *rest in (("build", VILLAGE), ("import", model), ("play", VILLAGE, "--headless", "--ticks", 0)):
            result = CliRunner().invoke(app, [name, *map(str, rest), "--json"], catch_exceptions=False)
            yield from (f"glowtown {name} --json prints {key}" for key in keys_of(json.loads(result.stdout)))


def keys_of(value):
    if isinstance(value, list):
        yield from (key for item in value for key in keys_of(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (key, *(f"{key}.{inner}" for inner in keys_of(item)))


def stored_keys():
    """With their defaults, since a file that leaves a key out must go on meaning the same."""
    for place, schema in STORED.items():
        for key, field in settings_of(schema).items():
            yield f"stored {place}.{key} = {field.default!r}"
            yield from (f'stored {place}.{key} takes "{choice}"' for choice in field.metadata["choices"])


def surroundings():
    """Environment variables, and what a page reads from its address and shows to its embedder."""
    python = "".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    web = "".join(path.read_text("utf-8") for kind in ("js", "html") for path in SOURCE.glob(f"publish/**/*.{kind}"))
    yield from (f"environment {name}" for name in re.findall(r'"(GLOWTOWN_[A-Z_]+)"', python))
    yield from (f"page ?{name}=" for name in re.findall(r'query\.get\("(\w+)"\)', web))
    yield from (f"page window.glowtown.{name}" for name in re.findall(r"window\.glowtown\.([a-z]\w*)", web))
