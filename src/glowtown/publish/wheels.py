"""Wheels for another platform: those that a game lists under `[python] packages`, and those that they need."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from functools import cached_property

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from glowtown.core.claims import temporary_folder
from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.core.folders import cache_folder
from glowtown.level.project import GAME_FILE
from glowtown.level.python_settings import is_plain_requirement
from glowtown.publish.archives import from_zip
from glowtown.publish.downloads import (
    NUMPY,
    PAGE_PLATFORM,
    PAGE_PYTHON,
    ToolError,
    pip_command,
    run_tool,
    wheel_options,
)
from glowtown.publish.runtime import Files

_PIP_OPTIONS = ("--retries", "2", "--disable-pip-version-check", "--no-input")
_NO_CONNECTION = re.compile(r"Retrying \(|Connection\w*Error|ProxyError|SSLError|TimeoutError|Could not fetch URL")
_LIBRARY_DATA = re.compile(r"[^/]+\.data/(purelib|platlib)/")
_UNUSED = re.compile(r"[^/]+\.data/.*|[^/]+\.dist-info/(RECORD|.*/.*)|.*\.(pyi|pyc|pyx|pxd|c|cpp|h|hpp)")
_NOTICE = re.compile(r"[^/]+\.dist-info/(licenses/.*|(licen[cs]e|copying|notice|authors).*)", re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    place: str
    """As in "it runs in a page"."""
    platforms: list[str]
    markers: dict[str, str]
    """pip would judge a dependency's marker by this machine, so dependencies are followed here."""

    @property
    def pip_options(self) -> list[str]:
        return wheel_options(self.markers["python_version"], self.platforms)

    def wants(self, requirement: Requirement, extras: Iterable[str] = ()) -> bool:
        python = {"implementation_name": "cpython", "platform_python_implementation": "CPython"}
        known = python | {"implementation_version": self.markers["python_full_version"]} | self.markers
        marker = requirement.marker
        return marker is None or any(marker.evaluate(known | {"extra": extra}) for extra in ("", *extras))


PAGE = Target(
    "in a page",
    [PAGE_PLATFORM],
    {
        "os_name": "posix",
        "platform_machine": "wasm32",
        "platform_release": "5.0.3",
        "platform_system": "Emscripten",
        "platform_version": "#1",
        "python_full_version": f"{PAGE_PYTHON}.2",
        "python_version": PAGE_PYTHON,
        "sys_platform": "emscripten",
    },
)


@dataclass(frozen=True)
class Wheel:
    archive: Files

    @cached_property
    def _metadata(self) -> dict[str, list[str]]:
        [data] = [data for path, data in self.archive.items() if re.fullmatch(r"[^/]+\.dist-info/METADATA", path)]
        headers = BytesHeaderParser().parsebytes(data)
        return {key.lower(): [*map(str, headers.get_all(key, []))] for key in set(headers)}

    @property
    def version(self) -> str:
        return self._metadata["version"][0]

    @property
    def requires(self) -> list[str]:
        return self._metadata.get("requires-dist", [])

    @property
    def files(self) -> Files:
        """By their paths in site-packages. Its Python stays as source, since a package may read its own."""
        placed = {_LIBRARY_DATA.sub("", path, count=1): data for path, data in self.archive.items()}
        return {path: data for path, data in placed.items() if not _UNUSED.fullmatch(path)}

    @property
    def notice(self) -> bytes:
        """What it says of its licence, and then each of its licence files."""
        keys = ("name", "version", "author", "license-expression", "license")
        lines = [f"{key.capitalize()}: {value}" for key in keys for value in self._metadata.get(key, [])]
        lines += [value for value in self._metadata.get("classifier", []) if value.startswith("License")]
        texts = {path.partition("/")[2]: data for path, data in self.archive.items() if _NOTICE.fullmatch(path)}
        files = [f"==== {path} ====\n\n".encode() + data for path, data in texts.items()]
        return b"\n\n".join(["\n".join(lines).encode(errors="replace"), *files])


def fetch_pinned(pins: Iterable[str], target: Target, report: Callable[[str], None]) -> dict[str, Wheel]:
    """By name, without their dependencies."""
    return {name: _fetch(name, limits, target, report) for name, limits in _limits_of(pins).items()}


def fetch_wheels(
    packages: Iterable[str], report: Callable[[str], None], target: Target = PAGE, pins: Iterable[str] = ()
) -> dict[str, Wheel]:
    """By name: the newest of each that suits everything which asks for it, and the engine's own `pins`."""
    listed = [(requirement, GAME_FILE) for text in packages if target.wants(requirement := Requirement(text))]
    # What is known to be asked of each. It only grows, so starting again always comes to an end.
    limits = _limits_of(pins)
    for requirement, asker in listed:
        _add_limit(limits, requirement, asker)
    while (wheels := _follow(listed, limits, target, report)) is None:
        pass
    return dict(sorted(wheels.items()))


def _limits_of(pins: Iterable[str]) -> dict[str, dict[str, SpecifierSet]]:
    return {canonicalize_name(pin.name): {"Glowtown": pin.specifier} for pin in map(Requirement, pins)}


def _follow(
    listed: list[tuple[Requirement, str]],
    limits: dict[str, dict[str, SpecifierSet]],
    target: Target,
    report: Callable[[str], None],
) -> dict[str, Wheel] | None:
    """None if it came to a new limit that a wheel which it had already taken doesn't meet."""
    wheels: dict[str, Wheel] = {}
    followed = set()
    for requirement, asker in (queue := list(listed)):
        name = canonicalize_name(requirement.name)
        _add_limit(limits, requirement, asker)
        is_built_in = target is PAGE and name == NUMPY.name
        if is_built_in and not requirement.specifier.contains(NUMPY.version, prereleases=True):
            raise GlowtownError(
                f"{asker} asks for {requirement.name}{requirement.specifier}, but a page has NumPy {NUMPY.version}. "
                f"Change [python] packages in {GAME_FILE} to suit."
            )
        if is_built_in or name == "glowtown":
            continue
        if name not in wheels:
            wheels[name] = _fetch(name, limits[name], target, report)
        elif not requirement.specifier.contains(wheels[name].version, prereleases=True):
            return None
        if (key := (name, frozenset(requirement.extras))) not in followed:
            followed.add(key)
            label = f"{name} {wheels[name].version}"
            queue += [(needed, label) for needed in _needs(wheels[name], label, requirement.extras, target)]
    return wheels


def _add_limit(limits: dict[str, dict[str, SpecifierSet]], requirement: Requirement, asker: str) -> None:
    asked = limits.setdefault(canonicalize_name(requirement.name), {})
    asked[asker] = asked.get(asker, SpecifierSet()) & requirement.specifier


def _needs(wheel: Wheel, label: str, extras: Iterable[str], target: Target) -> list[Requirement]:
    try:
        needs = [requirement for text in wheel.requires if target.wants(requirement := Requirement(text), extras)]
    except ValueError:
        raise GlowtownError(f"{label}: its list of dependencies can't be read. Pin another version.") from None
    for requirement in needs:
        requirement.marker = None
        if not is_plain_requirement(str(requirement)):
            raise GlowtownError(f"{label} needs {requirement.name} from a path or a URL. Pin another version.")
    return needs


def _fetch(name: str, limits: dict[str, SpecifierSet], target: Target, report: Callable[[str], None]) -> Wheel:
    """The same request gives the same wheel from then on, with no network. A damaged copy is fetched again."""
    wanted = name + str(SpecifierSet(",".join(map(str, limits.values()))))
    key = hashlib.sha256(f"{wanted} {' '.join(target.pip_options)}".encode()).hexdigest()[:16]
    cached = cache_folder() / "runtime" / "wheels" / f"{name}-{key}.whl"
    try:
        return Wheel(from_zip(cached.read_bytes()))
    except (OSError, zipfile.BadZipFile, zlib.error):
        report(f"Fetching {wanted}, which is needed only once ...")
    with temporary_folder() as folder:
        try:
            run_tool([*pip_command(), "download", *_PIP_OPTIONS, *target.pip_options, wanted], folder, "")
        except ToolError as error:
            raise _why_not(name, limits, target, error) from None
        [data] = [path.read_bytes() for path in folder.glob("*.whl")]
    with atomic_file(cached) as file:
        file.write(data)
    return Wheel(from_zip(data))


def _why_not(name: str, limits: dict[str, SpecifierSet], target: Target, error: ToolError) -> GlowtownError:
    askers = ", and ".join(f"{asker} asks for {name}{versions}" for asker, versions in limits.items())
    offered = re.search(r"\(from versions: (.*)\)", error.output)
    if _NO_CONNECTION.search(error.output) or not offered:
        return GlowtownError(f"{askers}, which could not be fetched. Check your connection, and try again.{error}")
    if offered[1] != "none":
        newest = ", ".join(offered[1].split(", ")[-8:])
        return GlowtownError(
            f"{askers}, but no such version runs {target.place}. The newest that do are {newest}. "
            "Change the versions under [python] packages to agree."
        )
    if not _exists(name):
        return GlowtownError(f"{askers}, but pip finds no such package. Check its name, as you would give it to pip.")
    instead = "the desktop needs" if target is PAGE else "other systems need"
    return GlowtownError(
        f"{askers}, but it has no wheel that runs {target.place}: none in pure Python, and none for "
        f"{target.platforms[0]}. Use another package. If only {instead} this one, list it as "
        f"\"{name}; sys_platform != '{target.markers['sys_platform']}'\"."
    )


def _exists(name: str) -> bool:
    with temporary_folder() as folder:
        try:
            options = ("--pre", "--ignore-requires-python", *_PIP_OPTIONS)
            run_tool([*pip_command(), "index", "versions", *options, name], folder, "")
        except ToolError:
            return False
    return True
