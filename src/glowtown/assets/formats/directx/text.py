"""The text encoding of a `.x` file."""

import math
import re

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.directx.objects import DataObject, TreeBuilder
from glowtown.core.jobs import Job

# A "#" begins no comment within a word ("1.#QNAN"), or in a name such as 3ds Max gives ("Material #25 {").
_STRING_OR_NOISE = re.compile(r'"[^"\n]*"|//[^\n]*|#(?<![^\s;,{}]#)(?!\d+\s*[{}])[^\n]*|<[-0-9A-Fa-f ]{32,40}>')
_STRING_OR_BRACE = re.compile(r'"[^"\n]*"|\{|\}')
_KEYWORD = re.compile(r"[A-Za-z_](?<![^\s;,].)(?!(?i:an|nf)\b)")
_SEPARATOR = re.compile(r"[\s;,]")
_CHARACTERS_AT_ONCE = 1 << 20


def parse_text(text: str, context: ReadContext) -> Job[DataObject]:
    """`text` is what follows the header, on line 1."""
    text = _STRING_OR_NOISE.sub(lambda found: found[0] if found[0][0] == '"' else " ", text)
    tree, done, line = TreeBuilder(context), 0, 1
    for count, token in enumerate(_STRING_OR_BRACE.finditer(text)):
        between, heading = text[done : token.start()], ""
        if token[0] == "{" and (keyword := _KEYWORD.search(between)):
            between, heading = between[: keyword.start()], between[keyword.start() :]
        if not tree.current.kind:
            tree.current.name = tree.current.name or " ".join(between.strip(" \t\n;,").split())
        elif not tree.current.is_a("template"):
            _add_numbers(tree.current, between, line)
        line += between.count("\n")
        if token[0] == "{":
            kind, *name = heading.split() or [""]
            tree.open(kind, " ".join(name), line)
        elif token[0] == "}":
            tree.close()
        else:
            tree.current.strings.append(token[0][1:-1])
        line, done = line + heading.count("\n"), token.end()
        if count % 1000 == 0 or len(between) > _CHARACTERS_AT_ONCE:
            yield done / len(text) / 2
    return tree.finish(line + text[done:].rstrip().count("\n"))


def _add_numbers(target: DataObject, text: str, line: int) -> None:
    start = 0
    while start < len(text):
        separator = _SEPARATOR.search(text, start + _CHARACTERS_AT_ONCE)
        stop = separator.end() if separator else len(text)
        if words := text[start:stop].replace(";", " ").replace(",", " ").split():
            try:
                values = np.array(words, np.float64)
            except ValueError:
                values = np.array([_float_or_nan(word) for word in words])
            if target.bad_word is None and not np.isfinite(values).all():
                word = words[np.isfinite(values).argmin()]
                target.bad_word = word[:40], line + text.count("\n", 0, text.index(word, start))
            target.numbers.append(values)
        start = stop


def _float_or_nan(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan
