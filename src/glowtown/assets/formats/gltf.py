"""Reads glTF 2.0, as .gltf or .glb. Whatever it leaves out, such as cameras and lights, gets a warning."""

import base64
import json
import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.compression import DRACO, MESHOPT, decode_draco, decode_meshopt
from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.hierarchy import nearest_poses, posed_node
from glowtown.core.arrays import Bytes, Floats, expand
from glowtown.core.colour import to_srgb
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job
from glowtown.core.poses import IDENTITY
from glowtown.core.text import decode_text
from glowtown.mesh.glb import NEAREST, STAND_IN_NAME, WRAP_CODES, rising_keys, strongest_four, unit_rotations
from glowtown.mesh.model import (
    MOST_MORPHS,
    Animation,
    Channel,
    ChannelPath,
    Image,
    Material,
    Model,
    Node,
    Part,
    Skin,
    Wraps,
)
from glowtown.mesh.pose import matrices_of


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    container = Container(data, context)
    root = container.root
    accessors = Accessors(container)
    materials = Materials(container)
    tree = Tree(root)
    meshes = root.children("meshes")
    skin_entries = root.children("skins")
    visible = ((index, tree.entries[index]) for index in sorted(tree.shown))
    mesh_of = {index: entry.index("mesh", meshes) for index, entry in visible if "mesh" in entry}
    # A file with no nodes is a library of meshes: show them all.
    wanted = sorted(set(mesh_of.values())) if tree.entries else range(len(meshes))

    parts: list[Part] = []
    parts_of: dict[int, tuple[int, ...]] = {}
    triangles = 0
    for mesh in wanted:
        first = len(parts)
        morph_count = _morph_count(meshes[mesh])
        for primitive in meshes[mesh].children("primitives"):
            if part := _read_primitive(primitive, accessors, materials, morph_count):
                parts.append(part)
                context.check_triangles(triangles := triangles + len(part.triangles))
            yield 0.9 * len(parts_of) / len(wanted)
        parts_of[mesh] = tuple(range(first, len(parts)))

    library = () if tree.entries else wanted
    nodes = [_with_morphs(Node(meshes[mesh].name, parts=parts_of[mesh]), meshes[mesh], root) for mesh in library]
    copies: list[Node] = []
    skins: list[Skin] = []
    skin_of: dict[int, int] = {}
    joints_needed = [0 if part.joints is None else int(part.joints.max(initial=0)) + 1 for part in parts]
    for index in tree.place_of:
        entry = tree.entries[index]
        shown = parts_of[mesh_of[index]] if index in mesh_of else ()
        skin = None
        if "skin" in entry and (needed := max((joints_needed[each] for each in shown), default=0)):
            skin = skin_of.setdefault(number := entry.index("skin", skin_entries), len(skins))
            if skin == len(skins):
                skins.append(tree.skin(skin_entries[number], accessors))
            count = len(skins[skin].joints)
            if needed > count:
                raise entry.error(f"uses joint {needed - 1}, which is out of range: its skin has {count}")
        node = tree.node(index, shown, skin)
        node = _with_morphs(node, meshes[mesh_of[index]], entry) if index in mesh_of else node
        if shown and _INSTANCING in entry.child("extensions"):
            copies += _instances(entry, replace(node, name="", parent=len(nodes)), accessors, len(copies))
            node = replace(node, parts=())
        nodes.append(node)
    animations = _read_animations(root, tree, nodes, accessors)
    nodes += copies
    used, images = materials.finished()
    return Parsed(Model(tuple(parts), used, tuple(nodes), images, tuple(skins), animations))


def _morph_count(mesh: "Entry") -> int:
    return max((len(each.children("targets")) for each in mesh.children("primitives")), default=0)


def _with_morphs(node: Node, mesh: "Entry", owner: "Entry") -> Node:
    """`owner` may have weights that take the place of the mesh's."""
    if not (count := _morph_count(mesh)):
        return node
    given = mesh.lenient_child("extras").lenient_list("targetNames")
    names = [given[at] if at < len(given) and isinstance(given[at], str) else "" for at in range(count)]
    weights = (owner if "weights" in owner else mesh).numbers("weights", [0] * count)
    named = (name.encode(errors="replace").decode() or f"morph_{at}" for at, name in enumerate(names))
    return replace(node, morph_names=tuple(named), morph_weights=tuple(weights))


def _instances(entry: "Entry", node: Node, accessors: "Accessors", before: int) -> list[Node]:
    """A child for each copy of its mesh."""
    attributes = entry.extension(_INSTANCING).child("attributes")
    kinds = {"TRANSLATION": ("VEC3", np.s_[:3]), "ROTATION": ("VEC4", np.s_[3:7]), "SCALE": ("VEC3", np.s_[7:])}
    given = {key: accessors.finite(attributes, key, kind) for key, (kind, _) in kinds.items() if key in attributes}
    count = min(map(len, given.values()), default=1)
    if before + count > _MOST_INSTANCES:
        raise entry.context.error(f"it has over {_MOST_INSTANCES:,} instances. Spawn the copies as entities instead.")
    poses = np.tile(np.array(IDENTITY), (count, 1))
    for key, values in given.items():
        poses[:, kinds[key][1]] = values[:count]
    poses[:, 3:7] = unit_rotations(poses[:, 3:7])
    placed = (posed_node("", node.parent, pose) for pose in poses)
    return [replace(node, translation=each.translation, rotation=each.rotation, scale=each.scale) for each in placed]


# Typed access to a glTF file's JSON, whose errors say where in it the fault lies.

T = TypeVar("T")

_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
_LARGEST_FLOAT = 3e38


class Entry:
    """One JSON object. A null counts as absent, since some exporters write it so."""

    def __init__(self, fields: dict[str, Any], place: str, context: ReadContext) -> None:
        self.place = place
        self.context = context
        self._fields = fields

    def __contains__(self, key: str) -> bool:
        return self._fields.get(key) is not None

    def error(self, problem: str, key: str = "") -> GlowtownError:
        return self.context.error(f"{self._place_of(key)} {problem}. Export it again.")

    def get(self, key: str, default: T) -> T:
        """A value of the same type as `default`."""
        value = self._fields[key] if key in self else default
        if not isinstance(value, type(default)):
            raise self.error(f"should be {_KINDS[type(default)]}", key)
        return value

    @property
    def name(self) -> str:
        name = self._fields.get("name")
        # JSON can spell half a surrogate pair, which could not be printed or saved.
        return name.encode(errors="replace").decode() if isinstance(name, str) else ""

    def child(self, key: str) -> "Entry":
        """An empty one, if it is absent."""
        return Entry(self.get(key, dict[str, Any]()), self._place_of(key), self.context)

    def lenient_child(self, key: str) -> "Entry":
        """For what glTF leaves to each program, and so may be anything."""
        value = self._fields.get(key)
        return Entry(value if isinstance(value, dict) else {}, self._place_of(key), self.context)

    def lenient_list(self, key: str) -> list[Any]:
        return value if isinstance(value := self._fields.get(key), list) else []

    def extension(self, name: str) -> "Entry":
        return self.child("extensions").child(name)

    def children(self, key: str) -> list["Entry"]:
        items = self.get(key, list[Any]())
        if not all(isinstance(item, dict) for item in items):
            raise self.error("should be a list of objects", key)
        return [Entry(item, f"{self._place_of(key)}[{index}]", self.context) for index, item in enumerate(items)]

    def whole(self, key: str, default: int | None = None) -> int:
        """A whole number from 0 up. It is required unless there is a default."""
        return self._whole(self._fields[key] if key in self else default, key)

    def index(self, key: str, into: Sequence[object]) -> int:
        return self._index(self._fields.get(key), key, into)

    def indices(self, key: str, into: Sequence[object]) -> list[int]:
        return [self._index(value, key, into) for value in self.get(key, list[Any]())]

    def number(self, key: str, default: float) -> float:
        return self._number(self._fields[key], key) if key in self else default

    def numbers(self, key: str, default: Sequence[float]) -> list[float]:
        """As many as `default` has."""
        values = self.get(key, list(default))
        if len(values) != len(default):
            raise self.error(f"should have {len(default)} numbers, not {len(values)}", key)
        return [self._number(value, key) for value in values]

    def _place_of(self, key: str) -> str:
        return ".".join(filter(None, (self.place, key)))

    def _number(self, value: object, key: str) -> float:
        if not isinstance(value, int | float) or not abs(value) < _LARGEST_FLOAT:
            raise self.error(f"holds {value!r:.30}, which is not a finite number", key)
        return float(value)

    def _whole(self, value: object, key: str) -> int:
        if value is None:
            raise self.error("is missing", key)
        number = self._number(value, key)
        if not 0 <= number < 2**53 or not number.is_integer():
            raise self.error(f"should be a whole number from 0 up, not {number:g}", key)
        return int(number)

    def _index(self, value: object, key: str, into: Sequence[object]) -> int:
        index = self._whole(value, key)
        if index >= len(into):
            raise self.error(f"refers to number {index}, which is out of range: there are {len(into)}", key)
        return index


# Opens a .gltf or .glb file: its JSON, and the buffers that the JSON names.

_INSTANCING = "EXT_mesh_gpu_instancing"
_MOST_INSTANCES = 100_000
EXTENSIONS = (
    _INSTANCING,
    DRACO,
    *MESHOPT,
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
)
_COSMETIC = "KHR_materials_", "KHR_lights_", "EXT_lights_", "KHR_animation_pointer", "EXT_texture_", "MSFT_texture_"
"""How the names begin of the extensions without which a model still has its true shape."""
_ONLY_VERSION_2 = "Glowtown reads glTF 2. Export it again as glTF 2.0."


class Container:
    def __init__(self, data: bytes, context: ReadContext) -> None:
        text, self._binary = _chunks(data, context) if data.startswith(b"glTF") else (data, None)
        self.root = Entry(_parse(text, context), "", context)
        _check_supported(self.root)
        self._views = self.root.children("bufferViews")
        self._buffers = self.root.children("buffers")
        self._loaded: dict[int, memoryview] = {}
        self._unpacked: dict[Entry, memoryview] = {}

    def view(self, user: Entry) -> tuple[memoryview, int]:
        """The bytes of the buffer view that `user` names, and its stride or 0."""
        view = self._views[user.index("bufferView", self._views)]
        if packed := next((view.extension(name) for name in MESHOPT if name in view.child("extensions")), None):
            if view not in self._unpacked:
                self._unpacked[view] = self._unpack(packed)
            return self._unpacked[view], view.whole("byteStride", 0)
        return self._range(view), view.whole("byteStride", 0)

    def _unpack(self, packed: Entry) -> memoryview:
        rows = packed.whole("count"), packed.whole("byteStride")
        try:
            return decode_meshopt(self._range(packed), *rows, packed.get("mode", ""), packed.get("filter", "NONE"))
        except ValueError as error:
            raise packed.error(f"holds damaged meshopt data ({error})") from None

    def _range(self, view: Entry) -> memoryview:
        index = view.index("buffer", self._buffers)
        if index not in self._loaded:
            self._loaded[index] = self._load(self._buffers[index])
        buffer = self._loaded[index]
        start = view.whole("byteOffset", 0)
        stop = start + view.whole("byteLength")
        if stop > len(buffer):
            raise view.error(f"ends at byte {stop:,} of a buffer that has {len(buffer):,}, so the buffer is cut short")
        return buffer[start:stop]

    def _load(self, buffer: Entry) -> memoryview:
        uri = buffer.get("uri", "")
        if not uri:
            if self._binary is None:
                raise buffer.error("has no uri, and the file has no binary chunk")
            return self._binary
        if (embedded := _data_in_uri(buffer)) is not None:
            return memoryview(embedded)
        if (found := buffer.context.side_file(uri)) is None:
            raise buffer.context.error(f'its data file "{unquote(uri)}" was not found. Put it beside the model.')
        if found[1].startswith(b"version https://git-lfs"):
            raise buffer.context.error(f'its data file "{found[0]}" is a Git LFS pointer. Run: git lfs pull')
        return memoryview(found[1])


def _data_in_uri(entry: Entry) -> bytes | None:
    """None if its URI names a file instead."""
    header, _, payload = entry.get("uri", "").partition(",")
    if not header.lower().startswith("data:"):
        return None
    try:
        data = unquote_to_bytes(payload)
        return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data
    except ValueError:
        raise entry.error("holds damaged base64 data", "uri") from None


def _chunks(data: bytes, context: ReadContext) -> tuple[bytes, memoryview | None]:
    cut_short = context.error(f"the file is cut short after {len(data):,} bytes. Export or download it again.")
    if len(data) < 20:
        raise cut_short
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise context.error(f"it is glTF version {version}, and {_ONLY_VERSION_2}")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= min(length, len(data)) and b"BIN\0" not in chunks:
        size, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + size > len(data):
            raise cut_short
        chunks.setdefault(kind, memoryview(data)[start + 8 : start + 8 + size])
        start += 8 + size
    if b"BIN\0" not in chunks and length > len(data):
        raise cut_short
    if b"JSON" not in chunks:
        raise context.error("it is damaged: it has no JSON chunk. Export it again.")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def _parse(text: bytes, context: ReadContext) -> dict[str, Any]:
    try:
        fields = json.loads(decode_text(text), strict=False)
    except json.JSONDecodeError as error:
        problem = f"it is not glTF, or its JSON is damaged or cut short ({error.msg}). Export it again."
        raise context.error(problem, error.lineno) from None
    except (ValueError, RecursionError):
        raise context.error("its JSON is nested too deeply or holds an endless number. Export it again.") from None
    if not isinstance(fields, dict) or not fields.keys() & {"asset", "meshes"}:
        raise context.error('it is JSON, but not glTF: it has no "asset". Export the model as glTF 2.0.')
    return fields


def _check_supported(root: Entry) -> None:
    version = root.child("asset").get("version", "2.0")
    if version.partition(".")[0] != "2":
        raise root.context.error(f"it is glTF version {version!r:.20}, and {_ONLY_VERSION_2}")
    required = [str(name) for name in root.get("extensionsRequired", list[Any]()) if name not in EXTENSIONS]
    if lacking := [name for name in required if not name.startswith(_COSMETIC)]:
        names = " and ".join(lacking)
        raise root.context.error(f"it requires {names}, which Glowtown doesn't support. Export it without that.")
    used = [str(name) for name in root.get("extensionsUsed", list[Any]()) if name not in EXTENSIONS]
    if unknown := sorted({*required, *used}):
        root.context.warn(f"whatever it holds for {', '.join(unknown)} is left out.")
    if root.lenient_list("cameras"):
        root.context.warn("its cameras are left out.")
    if len(root.lenient_list("scenes")) > 1:
        root.context.warn("it has several scenes, and only its default one is shown.")


# Turns accessors into arrays: interleaved, normalised or sparse.

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# Rows that no buffer backs cost the file nothing, so a tiny one could otherwise ask for any amount of memory.
_MOST_UNBACKED_ROWS = 16_000_000


class Accessors:
    """Each method reads the accessor that `user[key]` names, as (count, width). The result may be shared."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._entries = container.root.children("accessors")
        self._floats: dict[Entry, Floats] = {}
        self._unbacked_rows = 0
        self._unpacked: dict[Entry, NDArray[Any]] = {}

    def unpack_draco(self, primitive: Entry) -> NDArray[np.uint32]:
        """Gives the primitive's accessors their rows, and returns its indices."""
        packed = primitive.extension(DRACO)
        try:
            triangles, columns = decode_draco(self._container.view(packed)[0])
        except ValueError as error:
            raise packed.error(f"holds damaged Draco data ({error})") from None
        attributes = primitive.child("attributes")
        for key in packed.get("attributes", dict[str, Any]()):
            if key in attributes:
                accessor = self._entries[attributes.index(key, self._entries)]
                column = columns.get(packed.child("attributes").whole(key))
                if column is None or column.shape[1:] != (_WIDTHS.get(accessor.get("type", "")),):
                    raise packed.error(f"has no {key} that fits {accessor.place}")
                self._unpacked[accessor] = column.astype(_dtype(accessor), copy=False)
                self._floats.pop(accessor, None)
        return triangles.ravel()

    def floats(self, user: Entry, key: str, *types: str) -> Floats:
        accessor = self._find(user, key, types)
        if accessor not in self._floats:
            stored = self._stored(accessor)
            values = np.array(stored, np.float32, order="C")
            if accessor.get("normalized", False) and stored.dtype.kind != "f":
                values = np.maximum(values / np.float32(np.iinfo(stored.dtype).max), -1)
            self._floats[accessor] = values
        return self._floats[accessor]

    def finite(self, user: Entry, key: str, *types: str) -> Floats:
        values = self.floats(user, key, *types)
        if not np.isfinite(values).all():
            raise user.error("holds a value that is not a finite number", key)
        return values

    def integers(self, user: Entry, key: str, *types: str) -> NDArray[np.uint32]:
        stored = self._stored(self._find(user, key, types))
        if stored.dtype.kind == "f":
            raise user.error("should hold whole numbers, not floats", key)
        return stored.astype(np.uint32)

    def _find(self, user: Entry, key: str, types: tuple[str, ...]) -> Entry:
        accessor = self._entries[user.index(key, self._entries)]
        if accessor.get("type", "") not in types:
            raise user.error(f"needs the type {' or '.join(types)}, which {accessor.place} doesn't have", key)
        return accessor

    def _stored(self, accessor: Entry) -> NDArray[Any]:
        if accessor in self._unpacked:
            return self._unpacked[accessor]
        dtype = _dtype(accessor)
        count = accessor.whole("count")
        width = _WIDTHS[accessor.get("type", "")]
        if "bufferView" in accessor:
            values = self._rows(accessor, dtype, count, width)
        else:
            self._unbacked_rows += count
            if self._unbacked_rows > _MOST_UNBACKED_ROWS:
                raise accessor.error(f"has no data for its rows, and the limit for such is {_MOST_UNBACKED_ROWS:,}")
            values = np.zeros((count, width), dtype)
        if "sparse" in accessor:
            sparse = accessor.child("sparse")
            changed = sparse.whole("count")
            indices = sparse.child("indices")
            rows = self._rows(indices, _dtype(indices), changed, 1)[:, 0]
            if rows.dtype.kind != "u" or (rows >= count).any():
                raise indices.error(f"has an index that is out of range: there are {count:,} rows")
            values = values.copy()
            values[rows] = self._rows(sparse.child("values"), dtype, changed, width)
        return values

    def _rows(self, user: Entry, dtype: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        data, stride = self._container.view(user)
        start = user.whole("byteOffset", 0)
        row_bytes = width * dtype.itemsize
        stride = stride or row_bytes
        if not count:
            return np.zeros((0, width), dtype)
        if stride < row_bytes:
            raise user.error(f"has rows of {row_bytes} bytes, but its buffer view has a stride of {stride}")
        if start + stride * (count - 1) + row_bytes > len(data):
            raise user.error(f"has {count:,} rows, which run past the end of its buffer view")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))


def _dtype(entry: Entry) -> np.dtype[Any]:
    code = entry.whole("componentType")
    if code not in _COMPONENTS:
        raise entry.error(f"is {code}, which glTF doesn't define", "componentType")
    return np.dtype(_COMPONENTS[code])


# Reads materials and their images, but only those that something drawn uses.

_ALPHA: dict[str, Literal["mask", "blend"]] = {"MASK": "mask", "BLEND": "blend"}
_WRAPS = {code: wrap for wrap, code in WRAP_CODES.items()}
_SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
_PICTURE_EXTENSIONS = "EXT_texture_webp", "MSFT_texture_dds", "KHR_texture_basisu", "EXT_texture_avif"
_CLEAREST_GLASS = 0.2


class Mapping(NamedTuple):
    """Where a texture takes its UVs from."""

    attribute: str
    transform: tuple[tuple[float, ...], ...]
    """(3, 2), for rows of (u, v, 1)."""


@dataclass(frozen=True, eq=False)
class Surface:
    """What a primitive takes from its material."""

    material: int
    mappings: list[Mapping]
    """In the order of `Material.maps`."""


class Materials:
    def __init__(self, container: Container) -> None:
        self.used: list[Material] = []
        self._container = container
        self._context = container.root.context
        self._materials, self._textures, self._samplers, self._images = map(
            container.root.children, ("materials", "textures", "samplers", "images")
        )
        self._absent = Entry({}, "", self._context)
        self._surfaces: dict[int | None, Surface] = {}
        self._image_of: dict[int, int] = {}
        self._made: dict[object, Image] = {}

    def surface(self, primitive: Entry) -> Surface:
        index = primitive.index("material", self._materials) if "material" in primitive else None
        if index not in self._surfaces:
            # glTF's own default is bare metal, which is nearly black where there is little to reflect.
            material, textures = (
                (Material(), [self._absent] * 4) if index is None else self._read(self._materials[index])
            )
            self._surfaces[index] = Surface(len(self.used), [*map(_mapping, textures)])
            self.used.append(material)
        return self._surfaces[index]

    def finished(self) -> tuple[tuple[Material, ...], tuple[Image, ...]]:
        """Without the images that only went into others."""
        kept = dict.fromkeys(image for material in self.used for image, _ in material.maps if image is not None)
        places: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
        keys = "image", "emissive_image", "normal_image", "surface_image"
        changes: list[dict[str, Any]] = [{key: places.get(getattr(each, key)) for key in keys} for each in self.used]
        materials = tuple(replace(material, **own) for material, own in zip(self.used, changes, strict=True))
        return materials, tuple(self._context.images[index] for index in kept)

    def _read(self, entry: Entry) -> tuple[Material, list[Entry]]:
        """The material, and its reference for each of its maps. One that it lacks is given another's."""
        extensions = entry.child("extensions")
        if _SPECULAR_GLOSSINESS in extensions:
            model = entry.extension(_SPECULAR_GLOSSINESS)
            colour = model.numbers("diffuseFactor", (1, 1, 1, 1))
            base = model.child("diffuseTexture")
            metallic = 0.0
            roughness = 1 - model.number("glossinessFactor", 1.0)
            if "specularGlossinessTexture" in model:
                roughness = max(roughness, Material.roughness)
                self._context.warn("its specular and glossiness maps are left out. Export it with metalness instead.")
        else:
            model = entry.child("pbrMetallicRoughness")
            colour = model.numbers("baseColorFactor", (1, 1, 1, 1))
            base = model.child("baseColorTexture")
            metallic, roughness = model.number("metallicFactor", 1.0), model.number("roughnessFactor", 1.0)
        red, green, blue, alpha, metallic, roughness = np.clip([*colour, metallic, roughness], 0, 1).tolist()
        strength = entry.extension("KHR_materials_emissive_strength").number("emissiveStrength", 1.0)
        glow = [max(value * strength, 0.0) for value in entry.numbers("emissiveFactor", (0, 0, 0))]
        transmission = entry.extension("KHR_materials_transmission")
        if "transmissionTexture" in transmission:
            self._context.warn("its transmission maps are left out, so each such material is equally clear all over.")
        clear = min(max(transmission.number("transmissionFactor", 0.0), 0), 1) * (1 - metallic)

        surface_image, surface = self._surface_image(model.child("metallicRoughnessTexture"), entry)
        if surface_image is None and "metallicRoughnessTexture" in model:
            metallic = 0.0  # the factor is only a ceiling, and most of such a texture is not metal
        references = [base, entry.child("emissiveTexture"), entry.child("normalTexture"), surface]
        main = next((reference for reference in references if "index" in reference), base)
        filled = [reference if "index" in reference else main for reference in references]
        wrap, *others = map(self._wraps, filled)
        material = Material(
            name=entry.name,
            colour=(red, green, blue, alpha * (1 - clear * (1 - _CLEAREST_GLASS))),
            image=self._image(base),
            wrap=wrap,
            nearest=self._sampler(main).whole("magFilter", 0) == NEAREST,
            alpha="blend" if clear else _ALPHA.get(entry.get("alphaMode", ""), "opaque"),
            alpha_cutoff=entry.number("alphaCutoff", 0.5),
            double_sided=entry.get("doubleSided", False),
            metallic=metallic,
            roughness=roughness,
            emissive=(glow[0], glow[1], glow[2]),
            emissive_image=self._image(references[1]),
            normal_image=self._normal_image(references[2]),
            surface_image=surface_image,
            map_wraps=None if set(others) == {wrap} else (others[0], others[1], others[2]),
            unlit="KHR_materials_unlit" in extensions,
        )
        return material, filled

    def _normal_image(self, reference: Entry) -> int | None:
        """Its strength is worked into its pixels."""
        if (image := self._real_image(reference)) is None or (scale := reference.number("scale", 1.0)) == 1:
            return None if image is None else self._context.add_image(image)
        if (key := (image, scale)) not in self._made:
            rgba = image.rgba.copy()
            rgba[..., :2] = np.rint((np.arange(256) - 127.5) * scale + 127.5).clip(0, 255)[rgba[..., :2]]
            self._made[key] = Image(image.name, rgba)
        return self._context.add_image(self._made[key])

    def _surface_image(self, metal: Entry, material: Entry) -> tuple[int | None, Entry]:
        """Occlusion, roughness and metalness in one picture, and the reference whose UVs it takes."""
        occlusion = material.child("occlusionTexture")
        rough, shade = self._real_image(metal), self._real_image(occlusion)
        if rough and shade and _mapping(metal) != _mapping(occlusion):
            self._context.warn("an occlusion map is left out, because its UVs aren't those of the roughness map.")
            shade = None
        if not (source := rough or shade):
            return None, self._absent
        strength = min(max(occlusion.number("strength", 1.0), 0), 1)
        if (key := (rough, shade, strength)) not in self._made:
            rgba = source.rgba.copy() if rough else np.full_like(source.rgba, 255)
            rgba[..., 0] = rgba[..., 3] = 255
            if shade:
                rows, columns = (np.arange(rgba.shape[at]) * shade.rgba.shape[at] // rgba.shape[at] for at in (0, 1))
                rgba[..., 0] = np.rint(255 - (255 - np.arange(256)) * strength)[shade.rgba[rows][:, columns, 0]]
            self._made[key] = source if np.array_equal(rgba, source.rgba) else Image(source.name, rgba)
        return self._context.add_image(self._made[key]), metal if rough else occlusion

    def _real_image(self, reference: Entry) -> Image | None:
        """For a map that is better left out than stood in for."""
        image = None if (index := self._image(reference)) is None else self._context.images[index]
        return None if image is None or image.stand_in else image

    def _sampler(self, reference: Entry) -> Entry:
        if "index" in reference and "sampler" in (texture := self._texture(reference)):
            return self._samplers[texture.index("sampler", self._samplers)]
        return self._absent

    def _wraps(self, reference: Entry) -> Wraps:
        across, down = (_WRAPS.get(self._sampler(reference).whole(key, 0), "repeat") for key in ("wrapS", "wrapT"))
        return across, down

    def _texture(self, reference: Entry) -> Entry:
        return self._textures[reference.index("index", self._textures)]

    def _image(self, reference: Entry) -> int | None:
        if "index" not in reference:
            return None
        texture = self._texture(reference)
        source = next(
            (each for each in (texture, *map(texture.extension, _PICTURE_EXTENSIONS)) if "source" in each), texture
        )
        if "source" not in source:
            return self._context.image_bytes(None, texture.name or texture.place)
        index = source.index("source", self._images)
        if index not in self._image_of:
            self._image_of[index] = self._decode(self._images[index])
        return self._image_of[index]

    def _decode(self, image: Entry) -> int:
        data = bytes(self._container.view(image)[0]) if "bufferView" in image else _data_in_uri(image)
        if data is None and image.get("uri", ""):
            return self._context.image_file(image.get("uri", ""))
        index = self._context.image_bytes(data, image.name or image.place)
        if image.name.endswith(STAND_IN_NAME):
            name = image.name.removesuffix(STAND_IN_NAME)
            self._context.images[index] = replace(self._context.images[index], name=name, stand_in=True)
            self._context.warn(f'a texture is shown as pink squares, because "{name}" was missing when it was saved.')
        return index


def _mapping(reference: Entry) -> Mapping:
    transform = reference.extension("KHR_texture_transform")
    u, v = transform.numbers("scale", (1, 1))
    angle = transform.number("rotation", 0.0)
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = (u * cos, -u * sin), (v * sin, v * cos), tuple(transform.numbers("offset", (0, 0)))
    return Mapping(f"TEXCOORD_{transform.whole('texCoord', reference.whole('texCoord', 0))}", matrix)


# Reads a mesh's primitive as a part.

_TRIANGLES, _STRIP, _FAN = range(4, 7)
_MOST_JOINT_SETS = 4
_MOST_MORPHED_VERTICES = 8_000_000


def _read_primitive(primitive: Entry, accessors: Accessors, materials: Materials, morph_count: int) -> Part | None:
    """None for points and lines."""
    mode = primitive.whole("mode", _TRIANGLES)
    attributes = primitive.child("attributes")
    if mode > _FAN:
        raise primitive.error(f"is {mode}, which glTF doesn't define", "mode")
    if mode < _TRIANGLES or "POSITION" not in attributes:
        primitive.context.warn("its points and lines are left out.")
        return None
    indices = None
    if DRACO in primitive.child("extensions"):
        indices = accessors.unpack_draco(primitive)
        mode = _TRIANGLES
    elif "indices" in primitive:
        indices = accessors.integers(primitive, "indices", "SCALAR")[:, 0]
    positions = accessors.floats(attributes, "POSITION", "VEC3")
    count = len(positions)
    if indices is None:
        indices = np.arange(count, dtype=np.uint32)
    elif len(indices) and indices.max() >= count:
        raise primitive.error(f"uses vertex {indices.max()}, which is out of range: there are {count:,}", "indices")
    rows: slice | NDArray[np.uint32] = slice(None)
    if len(indices) < count:  # many primitives may each use a little of one long list of vertices
        rows, renumbered = np.unique(indices, return_inverse=True)
        indices = renumbered.astype(np.uint32)

    def column(read: Callable[..., NDArray[Any]], key: str, *types: str, of: Entry = attributes) -> NDArray[Any] | None:
        if key not in of:
            return None
        values = read(of, key, *types)
        if len(values) != count:
            raise of.error(f"has {len(values):,} rows, but there are {count:,} positions", key)
        return values[rows]

    def uvs_for(mapping: Mapping) -> Floats | None:
        uvs = column(accessors.floats, mapping.attribute if mapping.attribute in attributes else "TEXCOORD_0", "VEC2")
        matrix = np.array(mapping.transform, np.float32)
        return uvs if uvs is None or np.array_equal(matrix, np.eye(3, 2)) else uvs @ matrix[:2] + matrix[2]

    def morphs(key: str) -> Floats:
        deltas = (column(accessors.finite, key, "VEC3", of=target) for target in targets)
        return np.stack([np.zeros_like(positions[rows]) if each is None else each for each in deltas], axis=1)

    surface = materials.surface(primitive)
    uvs = uvs_for(surface.mappings[0])
    map_uvs = None
    if uvs is not None and len(set(surface.mappings)) > 1:
        others = (uvs if (own := uvs_for(mapping)) is None else own for mapping in surface.mappings[1:])
        map_uvs = np.nan_to_num(np.hstack([*others]), posinf=0, neginf=0)
    targets = primitive.children("targets")
    if targets and len(targets) != morph_count:
        raise primitive.error(f"has {len(targets)} morph targets, but another of its mesh has {morph_count}")
    if morph_count > MOST_MORPHS or morph_count * len(positions[rows]) > _MOST_MORPHED_VERTICES:
        raise primitive.context.error(f"a mesh has {morph_count} morph targets, which is too many for it. Remove some.")
    if any(key in target for target in targets for key in ("TEXCOORD_0", "COLOR_0")):
        primitive.context.warn("what its morph targets do to colours and UVs is left out.")
    colours = column(accessors.floats, "COLOR_0", "VEC3", "VEC4")
    joint_sets = []
    weight_sets = []
    for number in range(_MOST_JOINT_SETS):
        joints = column(accessors.integers, f"JOINTS_{number}", "VEC4")
        weights = column(accessors.floats, f"WEIGHTS_{number}", "VEC4")
        if joints is not None and weights is not None:
            joint_sets.append(joints)
            weight_sets.append(weights)
    joints, weights = strongest_four(np.hstack(joint_sets), np.hstack(weight_sets)) if joint_sets else (None, None)
    return Part(
        positions[rows],
        _triangles(indices, mode),
        surface.material,
        column(accessors.floats, "NORMAL", "VEC3"),
        uvs,
        None if colours is None else _srgb_bytes(colours),
        joints,
        weights,
        map_uvs,
        morphs("POSITION") if targets else None,
        morphs("NORMAL") if any("NORMAL" in target for target in targets) else None,
    )


def _triangles(indices: NDArray[np.uint32], mode: int) -> NDArray[np.uint32]:
    if mode == _TRIANGLES or len(indices) < 3:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    if mode == _FAN:
        triangles[:, 0] = indices[0]
    else:
        triangles[1::2] = triangles[1::2][:, [0, 2, 1]]
    return triangles


def _srgb_bytes(linear: Floats) -> Bytes:
    rgba = np.ones((len(linear), 4), np.float32)
    rgba[:, : linear.shape[1]] = np.clip(np.nan_to_num(linear), 0, 1)
    rgba[:, :3] = to_srgb(rgba[:, :3])
    return np.rint(rgba * 255).astype(np.uint8)


# Reads the tree of nodes, with parents before their children, and the skins that refer to it.


class Tree:
    """Nodes outside the default scene are kept, since they may be joints, but they show nothing."""

    def __init__(self, root: Entry) -> None:
        self.entries = root.children("nodes")
        self._parents = [-1] * len(self.entries)
        for index, entry in enumerate(self.entries):
            for child in entry.indices("children", self.entries):
                if self._parents[child] not in (-1, index):
                    raise self.entries[child].error("has two parents, but nodes must form a tree with no cycle")
                self._parents[child] = index
        self.place_of: dict[int, int] = {}
        """From a node's number in the file to its number in the model, in the model's order."""
        for index in range(len(self.entries)):
            self._place_with_ancestors(index)

        scenes = root.children("scenes")
        self.shown = set(self.place_of)
        if scenes:
            scene = scenes[root.index("scene", scenes) if "scene" in root else 0]
            self.shown = set(scene.indices("nodes", self.entries))
            for index in self.place_of:
                if self._parents[index] in self.shown:
                    self.shown.add(index)

    def node(self, index: int, parts: tuple[int, ...], skin: int | None) -> Node:
        entry = self.entries[index]
        if "matrix" in entry:
            pose = _decomposed(entry)
        else:
            rotation = unit_rotations(np.array([entry.numbers("rotation", (0, 0, 0, 1))]))[0]
            pose = np.array([*entry.numbers("translation", (0, 0, 0)), *rotation, *entry.numbers("scale", (1, 1, 1))])
        parent = self.place_of.get(self._parents[index], -1)
        return replace(posed_node(entry.name, parent, pose), parts=parts, skin=skin)

    def skin(self, entry: Entry, accessors: Accessors) -> Skin:
        joints = tuple(self.place_of[joint] for joint in entry.indices("joints", self.entries))
        if "inverseBindMatrices" not in entry:
            return Skin(joints, np.tile(np.eye(4, dtype=np.float32), (len(joints), 1, 1)))
        matrices = accessors.finite(entry, "inverseBindMatrices", "MAT4")
        if len(matrices) < len(joints):
            raise entry.error(f"has {len(joints)} joints, but only {len(matrices)} inverse bind matrices")
        return Skin(joints, matrices[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1).copy())

    def _place_with_ancestors(self, index: int) -> None:
        line: dict[int, None] = {}
        while index >= 0 and index not in self.place_of:
            if index in line:
                raise self.entries[index].error("is its own ancestor: the nodes form a cycle")
            line[index] = None
            index = self._parents[index]
        for each in reversed(line):
            self.place_of[each] = len(self.place_of)


def _decomposed(entry: Entry) -> Floats:
    matrix = np.array(entry.numbers("matrix", [0] * 16)).reshape(4, 4).T
    pose = nearest_poses(matrix)
    if np.abs(matrices_of(pose) - matrix)[:3].max() > 1e-3 * np.abs(pose[7:]).max():
        entry.context.warn("a node's matrix shears, which glTF forbids, so the shear is ignored. Apply its transform.")
    return pose


# Reads animations of nodes. Cubic splines become runs of straight pieces.

_PATHS: tuple[ChannelPath, ...] = ("translation", "rotation", "scale", "weights")
_SAMPLES_A_SECOND = 60
_FEWEST_PIECES = 2
_MOST_PIECES = 32


def _read_animations(root: Entry, tree: Tree, nodes: Sequence[Node], accessors: Accessors) -> tuple[Animation, ...]:
    animations: dict[str, Animation] = {}
    for number, entry in enumerate(root.children("animations")):
        samplers = entry.children("samplers")
        channels = {}
        for channel in entry.children("channels"):
            target = channel.child("target")
            path = next((path for path in _PATHS if path == target.get("path", "")), None)
            if path is None or "node" not in target:
                continue
            node = tree.place_of[target.index("node", tree.entries)]
            sampler = samplers[channel.index("sampler", samplers)]
            if path == "weights" and not nodes[node].morph_names:
                root.context.warn("its animation of morph targets that it doesn't hold is left out.")
                continue
            times, values = _keys(sampler, accessors, path, len(nodes[node].morph_names))
            if len(times):
                channels[node, path] = Channel(node, path, times, values, sampler.get("interpolation", "") == "STEP")
        if channels:
            name = entry.name or f"animation_{number}"
            while name in animations:
                name += f"_{number}"
            animations[name] = Animation(name, tuple(channels.values()))
    return tuple(animations.values())


def _keys(sampler: Entry, accessors: Accessors, path: ChannelPath, morphs: int) -> tuple[Floats, Floats]:
    times = accessors.finite(sampler, "input", "SCALAR")[:, 0]
    values = accessors.finite(sampler, "output", {"rotation": "VEC4", "weights": "SCALAR"}.get(path, "VEC3"))
    if path == "weights":
        values = values[: len(values) // morphs * morphs].reshape(-1, morphs)
    cubic = sampler.get("interpolation", "") == "CUBICSPLINE"
    if len(values) != len(times) * (3 if cubic else 1):
        raise sampler.error(f"has {len(times):,} times, which doesn't fit its {len(values):,} values")
    if cubic and len(times):
        times, values = _sampled(times, values)
        if not (np.isfinite(times).all() and np.isfinite(values).all()):
            raise sampler.error("has a curve that leaves the range of finite numbers")
    times, values = rising_keys(times, values)
    return times, unit_rotations(values) if path == "rotation" else values


def _sampled(times: Floats, triples: Floats) -> tuple[Floats, Floats]:
    arriving, values, leaving = triples[0::3], triples[1::3], triples[2::3]
    seconds = np.diff(times.astype(np.float64))
    pieces = np.clip(np.ceil(seconds * _SAMPLES_A_SECOND), _FEWEST_PIECES, _MOST_PIECES).astype(np.intp)
    key, piece = expand(pieces)
    t = (piece / pieces[key])[:, None]
    span = seconds[key, None]
    curve = (
        values[key]
        + t * t * (3 - 2 * t) * (values[key + 1] - values[key])
        + span * t * (1 - t) * ((1 - t) * leaving[key] - t * arriving[key + 1])
    )
    sampled_times = np.concatenate([times[key] + (t * span)[:, 0], times[-1:]], dtype=np.float32)
    return sampled_times, np.concatenate([curve, values[-1:]], dtype=np.float32)
