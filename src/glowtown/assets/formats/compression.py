"""Unpacks glTF's compressed meshes and buffers. Each function raises ValueError, with a cause, for damaged data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DRACO = "KHR_draco_mesh_compression"
MESHOPT = "EXT_meshopt_compression", "KHR_meshopt_compression"
# No meshopt stream unpacks to more, so a tiny file can't ask for any amount of memory.
_MOST_GROWTH = 1100


def decode_draco(data: memoryview) -> tuple[NDArray[np.uint32], dict[int, NDArray[Any]]]:
    """Its triangles, and its attributes by their ids."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except MemoryError:
        raise
    except Exception as error:  # DracoPy's own errors share no base class
        raise ValueError(str(error).rstrip(".")) from None
    triangles = np.asarray(getattr(mesh, "faces", ()), np.uint32).reshape(-1, 3)
    return triangles, {each["unique_id"]: each["data"] for each in mesh.attributes if each["data"] is not None}


def decode_meshopt(data: memoryview, count: int, stride: int, mode: Any, filter_name: Any) -> memoryview:
    """`count` rows of `stride` bytes."""
    import meshopt

    if count * stride > _MOST_GROWTH * len(data):
        raise ValueError(f"{len(data):,} bytes can't hold {count:,} rows")
    try:
        rows = meshopt.decode_gltf_buffer(bytes(data), count, stride, mode, filter_name)
    except RuntimeError as error:
        raise ValueError(error) from None
    return memoryview(rows.reshape(-1).view(np.uint8))
