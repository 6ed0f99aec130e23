"""Copies ImGui's triangles and font atlas out of its memory."""

import ctypes
import itertools
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glowtown.ui.backend import VERTEX_BYTES, Box, UiImage
from glowtown.ui.dear_imgui.library import imgui

Run: TypeAlias = tuple[UiImage, Box, int]
"""A picture, a box to clip to, and how many indices are drawn with them."""


class Piece(NamedTuple):
    """Some triangles, whose indices count from its own first vertex."""

    vertices: bytes
    indices: NDArray[np.uint32]
    runs: list[Run]


class Textures:
    """ImGui knows a picture only by a number."""

    def __init__(self) -> None:
        self._counter = itertools.count(1)
        self._numbers: dict[UiImage, int] = {}
        self.images: dict[int, UiImage] = {}
        self.atlas_revision = 0

    def reference(self, image: UiImage) -> Any:
        if image not in self._numbers:
            self._numbers[image] = number = next(self._counter)
            self.images[number] = image
        return imgui.ImTextureRef(self._numbers[image])

    def forget_references(self) -> None:
        """They are made anew in each frame, so that a picture that has been replaced isn't kept for ever."""
        while self._numbers:
            del self.images[self._numbers.popitem()[1]]

    def update_atlases(self) -> None:
        """Glyphs are drawn into an atlas when they are first used, and a full atlas is replaced."""
        status = imgui.ImTextureStatus
        for atlas in imgui.get_platform_io().textures:
            if atlas.status in (status.want_create, status.want_updates):
                atlas.set_tex_id(atlas.tex_id or next(self._counter))
                pixels = atlas.get_pixels_array().tobytes()
                self.images[atlas.tex_id] = UiImage(atlas.width, atlas.height, pixels, mipmaps=False)
                atlas.set_status(status.ok)
                self.atlas_revision += 1
            elif atlas.status == status.want_destroy:
                self.images.pop(atlas.tex_id, None)
                atlas.set_tex_id(0)
                atlas.set_status(status.destroyed)


def triangles(textures: Textures) -> Piece:
    """Those of the frame that was just rendered."""
    textures.update_atlases()
    vertices = []
    indices = [np.empty(0, np.uint32)]
    runs: list[Run] = []
    first_vertex = 0
    for canvas in imgui.get_draw_data().cmd_lists:
        vertex_count = canvas.vtx_buffer.size()
        index_count = canvas.idx_buffer.size()
        if not index_count:
            continue
        vertices.append(ctypes.string_at(canvas.vtx_buffer.data_address(), vertex_count * VERTEX_BYTES))
        own = np.frombuffer(ctypes.string_at(canvas.idx_buffer.data_address(), index_count * 4), np.uint32)
        own = own + np.uint32(first_vertex)
        for command in canvas.cmd_buffer:
            if count := command.elem_count:
                clip = command.clip_rect
                runs.append((textures.images[command.get_tex_id()], (clip.x, clip.y, clip.z, clip.w), count))
                # A dialog moves the command that dims the screen to the front, but leaves its indices at the back.
                indices.append(own[command.idx_offset :][:count])
        first_vertex += vertex_count
    textures.forget_references()
    return Piece(b"".join(vertices), np.concatenate(indices), runs)
