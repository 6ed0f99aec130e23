"""Reads the public members of an API class from its annotations and docstrings."""

import ast
import dataclasses
import functools
import inspect
import itertools
import sys
import typing
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from glowtown.core.api import is_python_only
from glowtown.scripting.bindings.kinds import Kind, is_record, kind_of

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    default: object = REQUIRED


@dataclass(frozen=True)
class Property:
    name: str
    doc: str
    kind: Kind
    accepts: Kind | None
    """None if it is read-only."""


@dataclass(frozen=True)
class Method:
    name: str
    doc: str
    parameters: tuple[Parameter, ...]
    rest: Parameter | None
    options: tuple[Parameter, ...]
    returns: Kind


def member_names(cls: type, *, python_only: bool = False) -> list[str]:
    """Those in Lua's reach, or else those that aren't. A class's own come before those that it inherits."""
    if is_record(cls):
        fields: Any = cls
        return [] if python_only else [field.name for field in dataclasses.fields(fields) if field.name[0] != "_"]
    bases = [base for base in cls.__mro__ if base.__module__ not in ("builtins", "typing", "collections.abc")]
    names = dict.fromkeys(name for base in bases for name in (*inspect.get_annotations(base), *vars(base)))
    return [
        name
        for name in names
        if name[0] != "_" and is_python_only(inspect.getattr_static(cls, name, None)) == python_only
        if _function(cls, name) or any(name in inspect.get_annotations(base) for base in bases)
    ]


def member(cls: type, name: str) -> Property | Method:
    try:
        return _member(cls, name)
    except (TypeError, NameError) as error:
        raise TypeError(f"{cls.__name__}.{name}: {error}") from None


def kinds_in(described: Property | Method) -> list[Kind]:
    """Every kind that it mentions, however deep."""
    if isinstance(described, Property):
        kinds = [described.kind, described.accepts or described.kind]
    else:
        parameters = (*described.parameters, described.rest, *described.options)
        kinds = [*(parameter.kind for parameter in parameters if parameter), described.returns]
    for kind in kinds:
        kinds.extend(kind.parts)
    return kinds


def reachable(roots: Iterable[type]) -> dict[type, list[Property | Method]]:
    """Every class that a script can meet, with its members. It reads source files, so a running game never asks."""
    classes = list(roots)
    found = {}
    for cls in classes:
        if cls not in found:
            found[cls] = [_with_field_doc(cls, member(cls, name)) for name in member_names(cls)]
            classes += [kind.cls for one in found[cls] for kind in kinds_in(one) if kind.name in ("object", "record")]
    return found


def _with_field_doc(cls: type, described: Property | Method) -> Property | Method:
    """Python discards the string under a field, so it is read from the source."""
    if not described.doc and is_record(cls):
        for pair in itertools.pairwise(ast.walk(ast.parse(inspect.getsource(cls)))):
            match pair:
                case ast.AnnAssign(ast.Name(described.name)), ast.Expr(ast.Constant(str(doc))):
                    return dataclasses.replace(described, doc=inspect.cleandoc(doc))
    return described


def _function(cls: type, name: str) -> Any:
    found = inspect.getattr_static(cls, name, None)
    if isinstance(found, property):
        return found.fget
    return found.func if isinstance(found, functools.cached_property) else found if inspect.isfunction(found) else None


def _member(cls: type, name: str) -> Property | Method:
    found = inspect.getattr_static(cls, name, None)
    function = _function(cls, name)
    if not function:
        owner = next(base for base in cls.__mro__ if name in inspect.get_annotations(base))
        kind = kind_of(_hints(owner)[name])
        return Property(name, "", kind, None if is_record(cls) or kind.name == "object" else kind)
    hints = _hints(function)
    doc = inspect.getdoc(function) or ""
    returns = kind_of(hints.get("return", Any))
    if function is not found:
        setter = getattr(found, "fset", None)
        accepts = kind_of(_hints(setter).get([*inspect.signature(setter).parameters][1], Any)) if setter else None
        return Property(name, doc, returns, accepts)
    groups: dict[object, list[Parameter]] = {}
    for given in list(inspect.signature(function).parameters.values())[1:]:
        if given.kind is given.VAR_KEYWORD:
            raise TypeError("Lua needs each option to be named.")
        group = given.POSITIONAL_OR_KEYWORD if given.kind is given.POSITIONAL_ONLY else given.kind
        groups.setdefault(group, []).append(Parameter(given.name, kind_of(hints.get(given.name, Any)), given.default))
    parameters = tuple(groups.get(inspect.Parameter.POSITIONAL_OR_KEYWORD, ()))
    rest = next(iter(groups.get(inspect.Parameter.VAR_POSITIONAL, ())), None)
    return Method(name, doc, parameters, rest, tuple(groups.get(inspect.Parameter.KEYWORD_ONLY, ())), returns)


def _hints(annotated: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(annotated, include_extras=True)
    except NameError:
        # Classes that refer to each other import one another only for the type checker.
        package = annotated.__module__.partition(".")[0]
        modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == package]
        modules.sort(key=lambda module: module.__name__.rpartition(".")[0] == annotated.__module__.rpartition(".")[0])
        names = {name: value for module in modules for name, value in vars(module).items() if isinstance(value, type)}
        own = vars(sys.modules[annotated.__module__])
        return typing.get_type_hints(annotated, names | own, include_extras=True)
