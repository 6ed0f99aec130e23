"""An FBX file's objects, with their properties and the connections between them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.fbx.syntax import BINARY, Record, parse
from glowtown.core.arrays import Floats

Properties = dict[str, list[Any]]


@dataclass(eq=False)
class Object:
    record: Record
    name: str = ""
    kind: str = ""
    """Which sort of its record's type it is, such as a Geometry's "Mesh" or a Deformer's "Skin"."""
    properties: Properties = field(default_factory=dict)
    sources: list[tuple["Object", str]] = field(default_factory=list)
    """What is connected to it, each with the property that it feeds or ""."""
    targets: list[tuple["Object", str]] = field(default_factory=list)

    def inputs(self, record: str, kind: str | None = None) -> list["Object"]:
        return [each for each, _ in self.sources if each.record.name == record and kind in (None, each.kind)]

    def number(self, name: str, default: float) -> float:
        value = self.properties.get(name) or [default]
        return float(value[0]) if isinstance(value[0], int | float) else default

    def vector(self, name: str, default: float = 0.0) -> Floats:
        values = [value for value in self.properties.get(name, ()) if isinstance(value, int | float)]
        return np.array(values[:3] if len(values) >= 3 else [default] * 3, np.float64)

    def text(self, name: str) -> str:
        return str((self.properties.get(name) or [""])[0])


class Document:
    def __init__(self, data: bytes, context: ReadContext) -> None:
        self.context = context
        self.is_binary = data.startswith(BINARY)
        self.root = parse(data, context)
        header = self.root.child("FBXHeaderExtension")
        self.version = header.number("FBXVersion", int.from_bytes(data[23:27], "little") if self.is_binary else 0)
        if not self.version:
            raise context.error("it can't be read as FBX, because it has no FBX header. Export it again.")
        if self.version < 7000:
            raise context.error(
                f"it is FBX {self.version / 1000:g}, which is too old. Export it as FBX 7 (2011) or later."
            )
        self.by_blender = header.text("Creator").startswith("Blender")
        new_clock = self.version >= 8000 or header.child("OtherFlags").number("TCDefinition", 127) != 127
        self.ticks_a_second = 141_120_000 if new_clock else 46_186_158_000
        self.settings = Object(Record(""), properties=_properties(self.root.child("GlobalSettings")))
        self.scene = Object(Record("Scene"))
        self._objects: dict[object, Object] = {0: self.scene}

        types = self.root.child("Definitions").all("ObjectType")
        defaults = {each.values[0]: _properties(each.child("PropertyTemplate")) for each in types if each.values}
        for record in self.root.child("Objects").children:
            number, name, kind = [*record.values, "", "", ""][:3]
            properties = defaults.get(record.name, {}) | _properties(record)
            for each in record.all("DeformPercent"):  # Blender writes a blend shape's weight only as a record
                properties.setdefault(each.name, each.values)
            self._objects.setdefault(number, Object(record, str(name).split("::", 1)[-1], str(kind), properties))
        for connection in self.root.child("Connections").children:
            _, source, target, name = [*connection.values, "", "", "", ""][:4]
            if source in self._objects and target in self._objects:
                self._objects[target].sources.append((self._objects[source], str(name)))
                self._objects[source].targets.append((self._objects[target], str(name)))

    def all(self, record: str) -> list[Object]:
        return [each for each in self._objects.values() if each.record.name == record]


def _properties(record: Record) -> Properties:
    """Each one's values follow its name and three words about its type."""
    return {str(each.values[0]): each.values[4:] for each in record.child("Properties70").children if each.values}
