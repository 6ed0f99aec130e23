"""Many files as one download, which web/player/bundles.js unpacks with the browser's own gzip.

Inside the gzip: the index's length (32 bits, little-endian), the index as JSON ([path, size] pairs), then the files.
"""

import gzip
import io
import json
import struct
from collections.abc import Mapping


def make_bundle(files: Mapping[str, bytes]) -> bytes:
    index = json.dumps([[path, len(data)] for path, data in files.items()]).encode()
    return gzip.compress(b"".join([struct.pack("<I", len(index)), index, *files.values()]), mtime=0)


def sizes_in(bundle: bytes) -> dict[str, int]:
    """The size of each of its files, by path."""
    with gzip.GzipFile(fileobj=io.BytesIO(bundle)) as file:
        (length,) = struct.unpack("<I", file.read(4))
        return dict(json.loads(file.read(length)))
