"""A game's own shader: a GLSL file with a `surface()` function, made ready to go in front of the engine's.

Coming first, it sees none of the engine's names. Its own are given a prefix, so that they never clash with those.
"""

import re
from dataclasses import dataclass

import numpy as np

from glowtown.archive import Mount
from glowtown.core.arrays import Floats
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.fields import NamedNumbers
from glowtown.core.text import decode_text
from glowtown.level.components import MOST_UNIFORMS

UNSET = 1e30
"""In place of a value that an entity doesn't give."""
_LONGEST_LETTERS = 100_000
_PREFIX = "own_"
_PADDING = 0.0, 0.0, 0.0, 1.0
_ENGINE_LINE = 1_000_000
_SIZES = {"float": 1, "int": 1, "bool": 1, "vec2": 2, "vec3": 3, "vec4": 4}
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_PRECISION = re.compile(r"\bprecision\s+\w+\s+\w+\s*;")
_CONTINUED = re.compile(r"^(?:.*\\\n)+.*", re.MULTILINE)
_NAME_OR_STRUCT = re.compile(r"\bstruct\b[^{}]*\{[^{}]*\}|(?<![.\w])\w+")
_NOT_A_MEMBER = re.compile(r"\b\w+\b(?!\s*[;,\[])")
_UNIFORM = re.compile(r"\buniform\b([^;]*)")
_DECLARATION = re.compile(r"\s+(?:(?:high|medium|low)p\s+)?(\w+)\s+(\w+)\s*(?:=(.*))?", re.DOTALL)
_LOG_LINE = re.compile(r"(?:ERROR: )?\d+[:(](\d+)(?:\(\d+\)|\))? ?: *(?:preprocessor )?(?:error\b[^:]*: *)?(.+)")
_GIVEN = """
struct Surface {
    vec3 position;
    vec3 local_position;
    vec3 normal;
    vec2 uv;
    float time;
    vec3 colour;
    float glow;
    float opacity;
};
vec4 texture_at(vec2 uv);
"""


@dataclass(frozen=True)
class Uniform:
    type: str
    initial: str
    """As it is written, or empty."""

    @property
    def size(self) -> int:
        return _SIZES[self.type]

    @property
    def plain_initial(self) -> float | tuple[float, ...]:
        """As far as it is written in plain numbers."""
        numbers = tuple(map(float, re.findall(r"(?<!\w)-?(?:\d+\.?\d*|\.\d+)", self.initial.replace("true", "1"))))
        return numbers[: self.size] if len(numbers) > 1 and self.size > 1 else numbers[0] if numbers else 0.0


@dataclass(frozen=True, eq=False)
class SurfaceShader:
    name: str
    """Its file, as messages call it."""
    source: str
    uniforms: dict[str, Uniform]
    sets_opacity: bool
    lines: int

    def texels(self, values: NamedNumbers) -> Floats:
        """(uniforms, 4). One number fills a whole vector, and a colour's opacity is 1 unless it is given."""
        texels = np.full((len(self.uniforms), 4), UNSET, np.float32)
        for texel, name in zip(texels, self.uniforms, strict=True):
            if (value := values.get(name)) is not None:
                texel[:] = value + _PADDING[len(value) :] if isinstance(value, tuple) else value
        return texels

    def mistakes_in(self, values: NamedNumbers) -> list[str]:
        unknown = [name for name in values if name not in self.uniforms]
        return [f'{self.name}: there is no uniform "{name}". {suggest(name, self.uniforms)}' for name in unknown]

    def explained(self, log: str) -> str:
        """The first error of a compiler's log, with the maker's own file and line."""
        found = (_LOG_LINE.match(line.strip()) for line in log.splitlines() if "error" in line.lower())
        if not (first := next(filter(None, found), None)):
            return f"{self.name}: {' '.join(log.replace(_PREFIX, '').split())}"
        if int(first[1]) > self.lines:
            return f"{self.name}:{self.lines}: something before this line is unfinished. Look for a missing ; or }}."
        return f"{self.name}:{first[1]}: {first[2].replace(_PREFIX, '')}"


def read_surface_shader(text: str, name: str) -> SurfaceShader:
    """Raises GlowtownError for the mistakes that a compiler would explain badly."""
    if len(text) > _LONGEST_LETTERS:
        raise GlowtownError(f"{name}: a shader may be at most {_LONGEST_LETTERS:,} letters long.")
    code = _COMMENT.sub(_blanked, "\n".join(text.splitlines()))
    code = _PRECISION.sub(_blanked, code)  # it would carry on into the engine's code
    code = _CONTINUED.sub(lambda lines: lines[0].replace("\\\n", "") + "\n" * lines[0].count("\n"), code)

    def error(at: int, message: str) -> GlowtownError:
        line = code.count("\n", 0, at) + 1
        return GlowtownError(f"{name}:{line}: {message}")

    if odd := re.search(r"[^\t\n -~]", code):
        raise error(odd.start(), f"GLSL allows {odd[0]!a} only in a comment. Type it again as plain ASCII.")
    if directive := re.search(r"#\s*(version|line|include)\b", code):
        raise error(directive.start(), f"a surface shader has no #{directive[1]}. Remove this line.")
    if not re.search(r"\bvoid\s+surface\s*\(\s*inout\s+Surface\s+\w+\s*\)\s*\{", code):
        at = found.start() if (found := re.search(r"\b(surface|main)\s*\(", code)) else 0
        raise error(at, "a shader needs the function void surface(inout Surface s) { ... }.")
    uniforms = {}
    for found in _UNIFORM.finditer(code):
        if not (declared := _DECLARATION.fullmatch(found[1])) or declared[1] not in _SIZES:
            raise error(found.start(), f"declare one {', '.join(_SIZES)} at a time, as in: uniform float amount = 0.5;")
        before = code[: found.start()]
        if len(re.findall(r"#\s*if", before)) > len(re.findall(r"#\s*endif", before)):
            raise error(found.start(), "a uniform can't be declared within #if or #ifdef. Move it above that line.")
        uniforms[declared[2]] = Uniform(declared[1], (declared[3] or "").strip())
        if len(uniforms) > MOST_UNIFORMS:
            raise error(found.start(), f"a shader may have at most {MOST_UNIFORMS} uniforms.")
    sets_opacity = bool(re.search(r"\.\s*opacity\b", code))
    return SurfaceShader(name, _wrapped(code, uniforms), uniforms, sets_opacity, code.count("\n") + 1)


def initial_values(files: Mount, path: str) -> NamedNumbers:
    """Of a shader's uniforms. Any fault in its file is reported when it is drawn."""
    try:
        uniforms = read_surface_shader(decode_text(files.read(path)), path).uniforms if path else {}
    except GlowtownError:
        uniforms = {}
    return NamedNumbers({name: uniform.plain_initial for name, uniform in uniforms.items()})


def _blanked(found: re.Match[str]) -> str:
    """Later lines keep their numbers."""
    return " " + "\n" * found[0].count("\n")


def _wrapped(code: str, uniforms: dict[str, Uniform]) -> str:
    """Its uniforms become plain globals, which are set from a table, so that its entities can be instanced."""
    own = _global_names(code)
    macros = re.findall(r"#\s*define\s+(\w+)", code)
    code = re.sub(r"\buniform\b", "", code)

    def prefixed(found: re.Match[str]) -> str:
        if "{" in found[0]:
            return _NOT_A_MEMBER.sub(prefixed, found[0])
        return _PREFIX * (found[0] in own) + found[0]

    code = _NAME_OR_STRUCT.sub(prefixed, code)
    reads = []
    for index, (name, uniform) in enumerate(uniforms.items()):
        unset = _PREFIX + name if uniform.initial else f"{uniform.type}(0)"
        given = f"{uniform.type}(given)"
        reads.append(f"given = shader_value({index}); {_PREFIX}{name} = given.x < {UNSET / 2} ? {given} : {unset};")
    return "\n".join([
        _GIVEN,
        "#line 1",
        code,
        f"#line {_ENGINE_LINE}",
        *(f"#undef {macro}" for macro in macros),
        "vec4 shader_value(int index);",
        f"void run_surface(inout Surface s) {{ vec4 given; {' '.join(reads)} {_PREFIX}surface(s); }}",
        "",
    ])  # fmt: skip


def _global_names(code: str) -> set[str]:
    """Those of the functions, structs and variables that it declares outside any brackets."""
    outside = []
    depth = 0
    for piece in re.split(r"([(){}\[\]])", re.sub(r"#[^\n]*", "", code)):
        depth += (piece in ("(", "{", "[")) - (piece in (")", "}", "]"))
        if piece in ("(", "{", "[") and depth == 1:
            outside.append("(")
        elif not depth:
            outside.append(piece)
    declarations = re.sub(r"=[^;,]*", "", "".join(outside))
    return set(re.findall(r"\b([A-Za-z_]\w*)\s*[(;,]", declarations))
