"""Reads glTF 2.0, as .gltf or .glb. Cameras, lights and morph targets are left out."""

import base64
import json
import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.hierarchy import nearest_poses, posed_node
from glowtown.core.arrays import Bytes, Floats, expand
from glowtown.core.colour import to_srgb
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job
from glowtown.core.text import decode_text
from glowtown.mesh.glb import CLAMP, NEAREST, STAND_IN_NAME, rising_keys, strongest_four, unit_rotations
from glowtown.mesh.model import Animation, Channel, Material, Model, Node, Part, Skin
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
        for primitive in meshes[mesh].children("primitives"):
            if part := _read_primitive(primitive, accessors, materials):
                parts.append(part)
                context.check_triangles(triangles := triangles + len(part.triangles))
            yield 0.9 * len(parts_of) / len(wanted)
        parts_of[mesh] = tuple(range(first, len(parts)))

    nodes = [] if tree.entries else [Node(meshes[mesh].name, parts=parts_of[mesh]) for mesh in wanted]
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
        nodes.append(tree.node(index, shown, skin))
    animations = _read_animations(root, tree, accessors)
    model = Model(tuple(parts), tuple(materials.used), tuple(nodes), tuple(context.images), tuple(skins), animations)
    return Parsed(model)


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

EXTENSIONS = (
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
)
_ONLY_VERSION_2 = "Glowtown reads glTF 2. Export it again as glTF 2.0."


class Container:
    def __init__(self, data: bytes, context: ReadContext) -> None:
        text, self._binary = _chunks(data, context) if data.startswith(b"glTF") else (data, None)
        self.root = Entry(_parse(text, context), "", context)
        _check_supported(self.root)
        self._views = self.root.children("bufferViews")
        self._buffers = self.root.children("buffers")
        self._loaded: dict[int, memoryview] = {}

    def view(self, user: Entry) -> tuple[memoryview, int]:
        """The bytes of the buffer view that `user` names, and its stride or 0."""
        view = self._views[user.index("bufferView", self._views)]
        index = view.index("buffer", self._buffers)
        if index not in self._loaded:
            self._loaded[index] = self._load(self._buffers[index])
        buffer = self._loaded[index]
        start = view.whole("byteOffset", 0)
        stop = start + view.whole("byteLength")
        if stop > len(buffer):
            raise view.error(f"ends at byte {stop:,} of a buffer that has {len(buffer):,}, so the buffer is cut short")
        return buffer[start:stop], view.whole("byteStride", 0)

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
    if lacking := [str(name) for name in root.get("extensionsRequired", list[Any]()) if name not in EXTENSIONS]:
        names = " and ".join(lacking)
        raise root.context.error(f"it requires {names}, which Glowtown doesn't support. Export it without that.")
    if "EXT_mesh_gpu_instancing" in root.get("extensionsUsed", list[Any]()):
        root.context.warn("EXT_mesh_gpu_instancing is ignored, so one copy of each instanced mesh is shown.")


# Turns accessors into arrays: interleaved, normalised or sparse.

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# Rows that no buffer backs cost the file nothing, so a tiny one could otherwise ask for any amount of memory.
_MOST_UNBACKED_ROWS = 4_000_000


class Accessors:
    """Each method reads the accessor that `user[key]` names, as (count, width). The result may be shared."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._entries = container.root.children("accessors")
        self._floats: dict[Entry, Floats] = {}
        self._unbacked_rows = 0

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
_MIRROR = 33648
_SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"


@dataclass(frozen=True, eq=False)
class Surface:
    """What a primitive takes from its material. A part has one set of UVs, so the main texture's are used for all."""

    material: int
    uv_attribute: str
    uv_transform: Floats | None
    """(3, 2), for rows of (u, v, 1)."""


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

    def surface(self, primitive: Entry) -> Surface:
        index = primitive.index("material", self._materials) if "material" in primitive else None
        if index not in self._surfaces:
            # glTF's own default is bare metal, which is nearly black where there is little to reflect.
            material, texture = (Material(), self._absent) if index is None else self._read(self._materials[index])
            transform = texture.extension("KHR_texture_transform")
            uv_set = transform.whole("texCoord", texture.whole("texCoord", 0))
            self._surfaces[index] = Surface(len(self.used), f"TEXCOORD_{uv_set}", _uv_matrix(transform))
            self.used.append(material)
        return self._surfaces[index]

    def _read(self, entry: Entry) -> tuple[Material, Entry]:
        """The material, and its reference to its main texture."""
        if _SPECULAR_GLOSSINESS in entry.child("extensions"):
            model = entry.extension(_SPECULAR_GLOSSINESS)
            colour = model.numbers("diffuseFactor", (1, 1, 1, 1))
            base = model.child("diffuseTexture")
            metallic = 0.0
            roughness = 1 - model.number("glossinessFactor", 1.0)
        else:
            model = entry.child("pbrMetallicRoughness")
            colour = model.numbers("baseColorFactor", (1, 1, 1, 1))
            base = model.child("baseColorTexture")
            metallic, roughness = model.number("metallicFactor", 1.0), model.number("roughnessFactor", 1.0)
            if "metallicRoughnessTexture" in model:
                metallic = 0.0  # the factor is then only a ceiling, and most of such a texture is not metal
        if "KHR_materials_unlit" in entry.child("extensions"):
            metallic = 0.0
            roughness = 1.0
        red, green, blue, alpha, metallic, roughness = np.clip([*colour, metallic, roughness], 0, 1).tolist()
        strength = entry.extension("KHR_materials_emissive_strength").number("emissiveStrength", 1.0)
        glow = [max(value * strength, 0.0) for value in entry.numbers("emissiveFactor", (0, 0, 0))]

        references = base, entry.child("emissiveTexture"), entry.child("normalTexture")
        image, emissive_image, normal_image = map(self._image, references)
        main = next((reference for reference in references if "index" in reference), base)
        sampler = self._absent
        if "index" in main and "sampler" in (texture := self._texture(main)):
            sampler = self._samplers[texture.index("sampler", self._samplers)]
        wraps = {sampler.whole("wrapS", 0), sampler.whole("wrapT", 0)}
        if _MIRROR in wraps:
            self._context.warn("a texture that should be mirrored at its edges is repeated instead.")
        material = Material(
            name=entry.name,
            colour=(red, green, blue, alpha),
            image=image,
            clamp=wraps == {CLAMP},
            nearest=sampler.whole("magFilter", 0) == NEAREST,
            alpha=_ALPHA.get(entry.get("alphaMode", ""), "opaque"),
            alpha_cutoff=entry.number("alphaCutoff", 0.5),
            double_sided=entry.get("doubleSided", False),
            metallic=metallic,
            roughness=roughness,
            emissive=(glow[0], glow[1], glow[2]),
            emissive_image=emissive_image,
            normal_image=normal_image,
        )
        return material, main

    def _texture(self, reference: Entry) -> Entry:
        return self._textures[reference.index("index", self._textures)]

    def _image(self, reference: Entry) -> int | None:
        if "index" not in reference:
            return None
        texture = self._texture(reference)
        source = texture if "source" in texture else texture.extension("EXT_texture_webp")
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


def _uv_matrix(transform: Entry) -> Floats | None:
    u, v = transform.numbers("scale", (1, 1))
    angle = transform.number("rotation", 0.0)
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = np.array([(u * cos, -u * sin), (v * sin, v * cos), transform.numbers("offset", (0, 0))], np.float32)
    return None if np.array_equal(matrix, np.eye(3, 2)) else matrix


# Reads a mesh's primitive as a part.

_TRIANGLES, _STRIP, _FAN = range(4, 7)
_MOST_JOINT_SETS = 4


def _read_primitive(primitive: Entry, accessors: Accessors, materials: Materials) -> Part | None:
    """None for points and lines."""
    mode = primitive.whole("mode", _TRIANGLES)
    attributes = primitive.child("attributes")
    if mode > _FAN:
        raise primitive.error(f"is {mode}, which glTF doesn't define", "mode")
    if mode < _TRIANGLES or "POSITION" not in attributes:
        primitive.context.warn("its points and lines are left out.")
        return None
    if primitive.children("targets"):
        primitive.context.warn("its morph targets (shape keys) are ignored.")
    positions = accessors.floats(attributes, "POSITION", "VEC3")
    count = len(positions)
    if "indices" in primitive:
        indices = accessors.integers(primitive, "indices", "SCALAR")[:, 0]
        if len(indices) and indices.max() >= count:
            problem = f"uses vertex {indices.max()}, which is out of range: there are {count:,}"
            raise primitive.error(problem, "indices")
    else:
        indices = np.arange(count, dtype=np.uint32)
    rows: slice | NDArray[np.uint32] = slice(None)
    if len(indices) < count:  # many primitives may each use a little of one long list of vertices
        rows, renumbered = np.unique(indices, return_inverse=True)
        indices = renumbered.astype(np.uint32)

    def column(read: Callable[..., NDArray[Any]], key: str, *types: str) -> NDArray[Any] | None:
        if key not in attributes:
            return None
        values = read(attributes, key, *types)
        if len(values) != count:
            raise attributes.error(f"has {len(values):,} rows, but there are {count:,} positions", key)
        return values[rows]

    surface = materials.surface(primitive)
    uvs = column(accessors.floats, surface.uv_attribute if surface.uv_attribute in attributes else "TEXCOORD_0", "VEC2")
    if uvs is not None and surface.uv_transform is not None:
        uvs = uvs @ surface.uv_transform[:2] + surface.uv_transform[2]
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

_PATHS: tuple[Literal["translation", "rotation", "scale"], ...] = ("translation", "rotation", "scale")
_SAMPLES_A_SECOND = 60
_FEWEST_PIECES = 2
_MOST_PIECES = 32


def _read_animations(root: Entry, tree: Tree, accessors: Accessors) -> tuple[Animation, ...]:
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
            times, values = _keys(sampler, accessors, path == "rotation")
            if len(times):
                channels[node, path] = Channel(node, path, times, values, sampler.get("interpolation", "") == "STEP")
        if channels:
            name = entry.name or f"animation_{number}"
            while name in animations:
                name += f"_{number}"
            animations[name] = Animation(name, tuple(channels.values()))
    return tuple(animations.values())


def _keys(sampler: Entry, accessors: Accessors, turning: bool) -> tuple[Floats, Floats]:
    times = accessors.finite(sampler, "input", "SCALAR")[:, 0]
    values = accessors.finite(sampler, "output", "VEC4" if turning else "VEC3")
    cubic = sampler.get("interpolation", "") == "CUBICSPLINE"
    if len(values) != len(times) * (3 if cubic else 1):
        raise sampler.error(f"has {len(times):,} times, which doesn't fit its {len(values):,} values")
    if cubic and len(times):
        times, values = _sampled(times, values)
        if not (np.isfinite(times).all() and np.isfinite(values).all()):
            raise sampler.error("has a curve that leaves the range of finite numbers")
    times, values = rising_keys(times, values)
    return times, unit_rotations(values) if turning else values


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
