"""The two changes that a build makes to compiled programs, which would otherwise take a linker."""

import io
import struct
from collections.abc import Mapping

from PIL import Image

_ELF_64 = b"\x7fELF\x02\x01"
_ELF_LOADED = 2
_ICON_SIDES = 16, 24, 32, 48, 64, 256
_ICON, _ICON_GROUP, _MANIFEST = 3, 14, 24
_DIRECTORY = 1 << 31
_READ_ONLY_DATA = 0x40000040
_AS_INVOKER = b"""<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">
<trustInfo xmlns="urn:schemas-microsoft-com:asm.v3"><security><requestedPrivileges>
<requestedExecutionLevel level="asInvoker"/>
</requestedPrivileges></security></trustInfo></assembly>"""
"""Without it, Windows takes a game whose title holds "setup" or "patch" for an installer."""


def without_symbols(data: bytes) -> bytes:
    """An ELF file, with zeros in the sections that only a debugger reads. Any other file is unchanged."""
    if not data.startswith(_ELF_64):
        return data
    stripped = bytearray(data)
    (table,) = struct.unpack_from("<Q", data, 0x28)
    entry_bytes, count, names = struct.unpack_from("<3H", data, 0x3A)
    for index in range(count):
        _, _, flags, _, start, size = struct.unpack_from("<2I4Q", data, table + index * entry_bytes)
        if not flags & _ELF_LOADED and index != names:
            stripped[start : start + size] = bytes(size)
    return bytes(stripped)


def with_icon(program: bytes, icon: Image.Image) -> bytes:
    """A 64-bit Windows program, with a new last section that replaces its resources."""
    patched = bytearray(program)
    (header,) = struct.unpack_from("<I", program, 0x3C)
    (count,) = struct.unpack_from("<H", program, header + 6)
    (optional_bytes,) = struct.unpack_from("<H", program, header + 20)
    optional = header + 24
    page, block = struct.unpack_from("<2I", program, optional + 32)
    (address,) = struct.unpack_from("<I", program, optional + 56)

    resources = _resource_tree(_icon_resources(icon) | {_MANIFEST: [_AS_INVOKER]}, address)
    patched += bytes(-len(patched) % block)
    section = resources + bytes(-len(resources) % block)
    entry = b".icon", len(resources), address, len(section), len(patched), _READ_ONLY_DATA
    struct.pack_into("<8s4I12xI", patched, optional + optional_bytes + 40 * count, *entry)
    struct.pack_into("<H", patched, header + 6, count + 1)
    struct.pack_into("<I", patched, optional + 56, address + len(section) + -len(section) % page)
    struct.pack_into("<I", patched, optional + 64, 0)  # a checksum, which only drivers need
    struct.pack_into("<2I", patched, optional + 128, address, len(resources))
    return bytes(patched + section)


def _icon_resources(icon: Image.Image) -> dict[int, list[bytes]]:
    """An .ico file's directory becomes the group, with numbers in place of its offsets."""
    file = io.BytesIO()
    icon.save(file, "ICO", sizes=[(side, side) for side in _ICON_SIDES])
    data = file.getvalue()
    group = data[:6]
    pictures = []
    for number in range(len(_ICON_SIDES)):
        description, size, start = struct.unpack_from("<8s2I", data, 6 + 16 * number)
        group += struct.pack("<8sIH", description, size, number + 1)
        pictures.append(data[start : start + size])
    return {_ICON: pictures, _ICON_GROUP: [group]}


def _resource_tree(resources: Mapping[int, list[bytes]], address: int) -> bytes:
    """Directories of types, of numbers from 1, and of one language each. `address` is where it will be loaded."""
    tree = bytearray()

    def add(data: bytes) -> int:
        start = len(tree)
        tree.extend(data + bytes(-len(data) % 8))
        return start

    def directory(entries: Mapping[int, int]) -> bytes:
        return struct.pack("<14xH", len(entries)) + b"".join(struct.pack("<2I", *each) for each in entries.items())

    def add_resource(data: bytes) -> int:
        leaf = add(struct.pack("<2I8x", address + add(data), len(data)))
        return _DIRECTORY | add(directory({0: leaf}))

    add(directory(dict.fromkeys(resources, 0)))  # the root comes first, and is filled in last
    types = {
        kind: _DIRECTORY | add(directory({number: add_resource(data) for number, data in enumerate(items, 1)}))
        for kind, items in sorted(resources.items())
    }
    root = directory(types)
    tree[: len(root)] = root
    return bytes(tree)
