"""The targets, and whether some figures meet them."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

Samples = dict[str, list[float]]

ENGINES = {
    "glowtown": "Glowtown",
    "floors": "Panda3D, boxes, `flattenStrong` by floor",
    "flattened": "Panda3D, faces, `flattenStrong` by chunk",
    "instanced": "Panda3D, instanced faces",
    "ursina": "Ursina, a mesh for each chunk",
}
_SHORT_NAMES = {
    "floors": "`flattenStrong` by floor",
    "flattened": "`flattenStrong` by chunk",
    "instanced": "instancing",
    "ursina": "Ursina",
    "pandai": "PandAI",
    "assimp": "assimp-py",
    "one": "1 worker",
}
_PEERS = "floors", "flattened", "instanced", "ursina"


@dataclass(frozen=True)
class Target:
    """Less is better in every figure, and a figure's name ends in its unit."""

    work: str
    ours: str
    rivals: tuple[str, ...] = ()
    """The figures that ours is set against, of which the best counts."""
    times: float = 1
    """How many times as good as that ours must be."""
    limit: float = 0
    """With no rivals: the most that ours may be."""


def _peers(figure: str, *peers: str) -> tuple[str, ...]:
    return tuple(f"{peer} {figure}" for peer in peers or _PEERS)


TARGETS = (
    Target("Map to geometry, against flattening", "town build ms", _peers("build ms", "floors", "flattened"), 10),
    Target("Map to geometry, against instancing", "town build ms", _peers("build ms", "instanced"), 2),
    Target("Process start to first frame", "glowtown first frame s", _peers("first frame s")),
    Target("`glowtown --help`", "help s", limit=0.2),
    Target("Frame, aerial view", "glowtown aerial ms", _peers("aerial ms"), 2),
    Target("Frame, street view", "glowtown street ms", _peers("street ms"), 2),
    Target("Engine CPU a frame, `high`, 5,000 zombies", "busy aerial ms", limit=3),
    Target("The same, against a bare city by floor", "busy aerial ms", _peers("unrasterised ms", "floors"), 9),
    Target("Blast", "town blast ms", limit=2),
    Target("Blast, `metro-1024.png`", "metro blast ms", limit=2),
    Target("Paint in play", "town paint ms", limit=20),
    Target("Paint in play, `metro-1024.png`", "metro paint ms", limit=20),
    Target("Tick of 20,000 agents, against 5,000", "horde 20,000 ms", ("pandai 5,000 ms",), 8),
    Target("The same, a tenth upstairs, with 500 obstacles", "siege 20,000 ms", ("pandai 5,000 ms",), 8),
    Target("OBJ of a million triangles", "first import s", ("assimp import s",)),
    Target("Peak memory", "glowtown peak MB", _peers("peak MB")),
    Target("Two workers, meshing `metro-1024.png`", "two meshing s", ("one meshing s",), 1.6),
    Target("Two workers, importing 8 models", "two importing s", ("one importing s",), 1.6),
)


@dataclass(frozen=True)
class Verdict:
    target: Target
    rival: str | None
    """The best rival's figure."""
    times: float
    """How many times as good ours is as the rival's, or as the limit."""

    @property
    def share(self) -> float:
        """Of the target: 1 just meets it."""
        return self.times / self.target.times

    @property
    def met(self) -> bool:
        return self.share >= 1

    @property
    def rival_name(self) -> str:
        return _SHORT_NAMES[self.rival.split()[0]] if self.rival else ""


def judge(samples: Samples) -> Iterator[Verdict]:
    """By the medians. A target whose figures weren't measured is left out."""
    median = {name: statistics.median(values) for name, values in samples.items()}
    for target in TARGETS:
        if all(name in median for name in (target.ours, *target.rivals)):
            rival = min(target.rivals, key=median.__getitem__, default=None)
            yield Verdict(target, rival, (median[rival] if rival else target.limit) / median[target.ours])
