"""Opens a .gltf or .glb file: its JSON, and the buffers that the JSON names."""

import base64
import json
import struct
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from glowtown.assets.formats.compression import DRACO, MESHOPT, decode_meshopt
from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.core.text import decode_text

INSTANCING = "EXT_mesh_gpu_instancing"
EXTENSIONS = (
    INSTANCING,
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
        if (embedded := data_in_uri(buffer)) is not None:
            return memoryview(embedded)
        if (found := buffer.context.side_file(uri)) is None:
            raise buffer.context.error(f'its data file "{unquote(uri)}" was not found. Put it beside the model.')
        if found[1].startswith(b"version https://git-lfs"):
            raise buffer.context.error(f'its data file "{found[0]}" is a Git LFS pointer. Run: git lfs pull')
        return memoryview(found[1])


def data_in_uri(entry: Entry) -> bytes | None:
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
