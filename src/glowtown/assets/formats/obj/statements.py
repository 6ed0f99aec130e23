"""Gathers an OBJ file's vertices and faces into columns, and checks them."""

import operator
from dataclasses import dataclass

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.faces import colour_bytes
from glowtown.assets.formats.obj.blocks import Block, as_single_bytes, spans_of_blocks
from glowtown.core.arrays import Bytes, Floats, Ints, starts_of
from glowtown.core.jobs import Job

_TABLES = (b"v", b"vt", b"vn")


@dataclass(eq=False)
class Statements:
    positions: Floats
    colours: Bytes | None
    uvs: Floats
    normals: Floats
    corners: list[Ints]
    """Three columns: each corner's position, UV and normal, from 0. The last two have -1 for none.

    Columns that are equal may be one array.
    """
    sizes: Ints
    """How many corners each face has."""
    materials: Ints
    """Each face's index into `material_names`."""
    smoothing: Ints
    """Each face's smoothing group, or 0."""
    material_names: list[str]
    """The first is empty, for faces that name none."""
    libraries: list[str]


def read_statements(data: bytes, context: ReadContext, share: float) -> Job[Statements]:
    """Progress runs from 0 to `share`."""
    data = as_single_bytes(data)
    # Once glibc has seen a large array freed, it keeps each block's scratch memory instead of mapping it afresh.
    np.empty(1 << 24, np.uint8)
    reader = _StatementReader(data, context)
    for span in spans_of_blocks(data):
        reader.add(Block(data, span))
        yield share * span[1] / len(data)
    return reader.finish()


class _Setting:
    """A statement that holds for every face until the next of its kind. Its values are numbered as they appear."""

    def __init__(self, keyword: bytes, blanks: tuple[str, ...]) -> None:
        self.numbers = {"": 0}
        self.of_faces: list[Ints] = []
        self._keyword = keyword
        self._blanks = blanks
        self._current = 0

    def add(self, block: Block, faces: Ints) -> None:
        lines = block.lines_of(self._keyword)
        values = [self._current]
        for name in map(block.rest_of, lines.tolist()):
            blank = name.partition("#")[0].strip().lower() in self._blanks
            values.append(0 if blank else self.numbers.setdefault(name, len(self.numbers)))
        self.of_faces.append(np.array(values, np.int32)[np.searchsorted(lines, faces)])
        self._current = values[-1]


class _StatementReader:
    def __init__(self, data: bytes, context: ReadContext) -> None:
        self._data = data
        self._context = context
        self._tables: list[list[Floats]] = [[np.zeros((0, width), np.float32)] for width in (3, 2, 3)]
        self._counts = [0, 0, 0]
        self._colours: list[tuple[Ints, Floats]] = []
        self._corners: list[list[Ints]] = [[], [], []]
        self._sizes: list[Ints] = []
        self._materials = _Setting(b"usemtl", ("(null)",))
        self._smoothing = _Setting(b"s", ("off", "0"))
        self._libraries: list[str] = []
        self._triangles = 0
        # A face may come before its vertices, so the highest index is only judged at the end.
        self._highest = (0, (0, 0), 0)

    def add(self, block: Block) -> None:
        table_lines = [block.lines_of(keyword) for keyword in _TABLES]
        faces = block.lines_of(b"f")
        faces = faces[block.argument_counts[faces] > 0]
        if len(faces):
            self._add_faces(block, faces, table_lines)
        for table, lines in enumerate(table_lines):
            if len(lines):
                rows = self._directions(block, lines, table) if table else self._positions(block, lines)
                self._tables[table].append(rows)
                self._counts[table] += len(lines)
        self._materials.add(block, faces)
        self._smoothing.add(block, faces)
        self._libraries += map(block.rest_of, block.lines_of(b"mtllib").tolist())
        if len(block.lines_of(b"l")) or len(block.lines_of(b"p")) or len(block.lines_of(b"curv")):
            self._context.warn("its points and lines are left out.")
        if len(block.lines_of(b"surf")):
            self._context.warn("its free-form surfaces are left out. Export them as polygons.")

    def _positions(self, block: Block, lines: Ints) -> Floats:
        counts = block.argument_counts[lines]
        positions = _floats(block, lines, 0, 3)
        if np.isnan(positions).any():
            row, column = np.argwhere(np.isnan(positions))[0]
            word = block.first_word[lines[row]]
            if column >= counts[row]:
                problem = f"a vertex needs three numbers, and this has {counts[row]}. The file may be cut short."
                raise self._context.error(problem, block.line_number(word))
            problem = f'a vertex has "{block.word(word + 1 + column)}", which is not a number, or not a finite one.'
            raise self._context.error(problem, block.line_number(word))
        if len(coloured := np.flatnonzero(counts >= 6)):
            self._colours.append((self._counts[0] + coloured, _floats(block, lines[coloured], 3, 3)))
        return positions

    def _directions(self, block: Block, lines: Ints, table: int) -> Floats:
        """UVs or normals. Exporters write NaN for those of collapsed faces, which is no reason to refuse a model."""
        values = _floats(block, lines, 0, table + 1)
        if table == 1:
            values[block.argument_counts[lines] == 1, 1] = 0
        if (unreadable := np.isnan(values)).any():
            self._context.warn(f'some "{_TABLES[table].decode()}" lines hold no usable numbers, and are read as zero.')
            values[unreadable.any(axis=1)] = 0
        return values

    def _add_faces(self, block: Block, faces: Ints, table_lines: list[Ints]) -> None:
        counts = block.argument_counts[faces]
        first = starts_of(counts)
        words = np.repeat(block.first_word[faces] + 1 - first, counts)
        words += np.arange(len(words))
        starts = block.starts.take(words)
        values, valid = block.numbers.integers(starts, block.ends.take(words))
        if not valid.all():
            word = words[valid.argmin()]
            problem = f'a face has "{block.word(word)}", which is not the number of a vertex.'
            raise self._context.error(problem, block.line_number(word))

        slashed = block.bytes.take(starts - 1) == ord("/")
        slashed[first] = False
        if len(words) % 3 == 0 and slashed[1::3].all() and slashed[2::3].all() and not slashed[::3].any():
            leads = np.arange(0, len(words), 3)
            sizes = counts // 3
            columns = list(values.reshape(-1, 3).T.copy())
        else:
            leads = np.flatnonzero(~slashed)
            sizes = np.diff(np.searchsorted(leads, first), append=len(leads))
            widths = np.diff(leads, append=len(words))
            skips_uv = block.bytes.take(starts.take(leads + 1, mode="clip") - 2) == ord("/")
            second = values.take(leads + 1, mode="clip") * (widths > 1)
            third = values.take(leads + 2, mode="clip") * (widths > 2)
            columns = [values[leads], second * ~skips_uv, np.where(skips_uv, second, third)]

        written = columns[0]
        for table, column in enumerate(columns):
            if column.min() < 0:
                so_far = np.repeat(self._counts[table] + np.searchsorted(table_lines[table], faces), sizes)
                columns[table] = np.where(column < 0, np.maximum(so_far + column + 1, 0), column)
            shared = table and np.array_equal(columns[table], columns[0])
            self._corners[table].append(self._corners[0][-1] if shared else (columns[table] - 1).astype(np.int32))
        if columns[0].min() < 1:
            corner = columns[0].argmin()
            why = "fewer than that come before it" if written[corner] else "vertices are counted from 1"
            problem = f"a face uses vertex {written[corner]}, but {why}."
            raise self._context.error(problem, block.line_number(words[leads[corner]]))
        corner = columns[0].argmax()
        self._highest = max(self._highest, (int(columns[0][corner]), block.span, int(words[leads[corner]])))
        if sizes.min() < 3:
            self._context.warn("faces with fewer than three corners are left out.")
        self._sizes.append(sizes.astype(np.int32))
        self._triangles += int(np.maximum(sizes - 2, 0).sum())
        self._context.check_triangles(self._triangles)

    def finish(self) -> Statements:
        highest, span, word = self._highest
        if highest > self._counts[0]:
            block = Block(self._data, span)
            problem = f"a face uses vertex {block.word(word)}, but the file has only {self._counts[0]:,} vertices."
            raise self._context.error(problem, block.line_number(word))
        if not self._triangles:
            has = "vertices but no faces. Export it as a mesh" if self._counts[0] else "no vertices or faces"
            raise self._context.error(f"it has {has}.")
        corners = [np.concatenate(self._corners[0])]
        for table in (1, 2):
            shared = all(map(operator.is_, self._corners[table], self._corners[0]))
            corners.append(corners[0] if shared else np.concatenate(self._corners[table]))
            self._corners[table].clear()
            if corners[table].max() >= self._counts[table]:
                self._context.warn(f'some faces use "{_TABLES[table].decode()}" lines that the file does not have.')
                corners[table] = np.where(corners[table] < self._counts[table], corners[table], -1)
        positions, uvs, normals = map(np.concatenate, self._tables)
        sizes = np.concatenate(self._sizes)
        materials, groups = (np.concatenate(each.of_faces) for each in (self._materials, self._smoothing))
        names = list(self._materials.numbers)
        colours = self._all_colours()
        return Statements(positions, colours, uvs, normals, corners, sizes, materials, groups, names, self._libraries)

    def _all_colours(self) -> Bytes | None:
        if not self._colours:
            return None
        rows, values = (np.concatenate(pieces) for pieces in zip(*self._colours, strict=True))
        colours = np.full((self._counts[0], 4), 255, np.uint8)
        colours[rows, :3] = colour_bytes(values / 255 if (values >= 2).any() else values)
        return colours


def _floats(block: Block, lines: Ints, skip: int, width: int) -> Floats:
    """(lines, width) of their arguments, with NaN for any that is missing or is no number."""
    words = (block.first_word[lines, None] + np.arange(skip + 1, skip + 1 + width)).ravel()
    values = block.numbers.floats(block.starts.take(words, mode="clip"), block.ends.take(words, mode="clip"))
    values = values.reshape(-1, width)
    counts = block.argument_counts[lines]
    if counts.min() < skip + width:
        values[np.arange(skip, skip + width) >= counts[:, None]] = np.nan
    return values
