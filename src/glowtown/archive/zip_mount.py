"""A zip, or a folder in one, as a mount; and following a path into zips within zips.

`zipfile` parses the directory. Members are unpacked here, since it would take several reads for each, hold one lock
across them, and inflate bzip2 and LZMA without a bound.
"""

import contextlib
import struct
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

from glowtown.archive.blob import Blob, BlobFile, MemberBlob
from glowtown.archive.mount import BaseMount, Location
from glowtown.archive.paths import clean_path, is_mac_metadata, is_zip_name, join, printable
from glowtown.archive.settings import Settings
from glowtown.core.errors import BadContentError, GlowtownError

_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_LOCAL_HEADER = struct.Struct("<4s22xHH")  # signature, name length, extra length
# Enough for the name and the extra fields of nearly any header, so that one read fetches a member.
_HEADER_ALLOWANCE = 512
MAX_DEPTH = 4
# A mod may hold nothing but one of a project's own folders, which is then no wrapper.
_PROJECT_FOLDERS = ("assets", "scripts")


class ZipArchive:
    """The format: the directory, names in old encodings, and checked members. Paths belong to `ZipMount`."""

    def __init__(self, blob: Blob, name: str, settings: Settings) -> None:
        self.blob = blob
        self._name = name
        self.settings = settings
        self.members: dict[str, zipfile.ZipInfo] = {}
        # The names directly in each folder.
        self.folders: dict[str, set[str]] = {"": set()}
        for entry in self._read_directory():
            self._add(entry)

    def read(self, member: zipfile.ZipInfo, name: str) -> bytes:
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise GlowtownError(f"{name}: this is encrypted. Make the zip again without a password.")
        self.settings.check_size(max(member.file_size, member.compress_size), name)
        front = self._read_front(member, _HEADER_ALLOWANCE + member.compress_size, name)
        start, stop = self._data_span(member, front, name)
        packed = front[start - member.header_offset : stop - member.header_offset]
        if len(packed) < member.compress_size:
            packed += self.blob.read(start + len(packed), stop)
        data = _unpack(packed, member, name)
        if data is None or len(data) != member.file_size or zlib.crc32(data) != member.CRC:
            raise _damaged(name)
        return data

    def open_inner(self, member: zipfile.ZipInfo, name: str) -> Blob:
        """A zip that is stored uncompressed is read in place, so a remote one is still read by ranges."""
        with self.forgetting_on_error(member):
            if member.compress_type == zipfile.ZIP_STORED and not member.flag_bits & _ENCRYPTED_FLAG:
                front = self._read_front(member, _LOCAL_HEADER.size, name)
                return MemberBlob(self.blob, *self._data_span(member, front, name), unpacked=None)
            return MemberBlob(self.blob, *_rough_span(member), unpacked=self.read(member, name))

    @contextlib.contextmanager
    def forgetting_on_error(self, member: zipfile.ZipInfo) -> Iterator[None]:
        try:
            yield
        except BadContentError:
            self.blob.forget(*_rough_span(member))
            raise

    def _read_directory(self) -> list[zipfile.ZipInfo]:
        try:
            with zipfile.ZipFile(BlobFile(self.blob)) as directory:
                return directory.infolist()
        except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError, struct.error):
            opening = self.blob.read(0, min(self.blob.size, 64)).lstrip()
            self.blob.forget(0, self.blob.size)
        if opening.startswith(b"PK"):
            raise GlowtownError(f"{self._name}: this zip is damaged or cut off. Get a fresh copy.")
        if opening.startswith(b"<"):
            raise GlowtownError(f"{self._name}: this is a web page, not a zip. Use the direct link to the file.")
        raise GlowtownError(f"{self._name}: this is not a zip file. Check the name, or make the zip again.")

    def _add(self, entry: zipfile.ZipInfo) -> None:
        # Decode first: the second byte of a Shift-JIS character can be a backslash.
        written = self._decode_name(entry).replace("\\", "/")
        path = clean_path(written.lstrip("/"))
        if path is None:
            self.settings.warn(f'{self._name}: "{printable(written)}" is ignored, because it could lead outside.')
        elif path and not is_mac_metadata(path):
            if written.endswith("/"):
                self.folders.setdefault(path, set())
            else:
                self.members[path] = entry
            while path:
                path, _, child = path.rpartition("/")
                self.folders.setdefault(path, set()).add(child)

    def _decode_name(self, entry: zipfile.ZipInfo) -> str:
        if not entry.flag_bits & _UTF8_FLAG:
            raw = entry.orig_filename.encode("cp437")
            for encoding in filter(None, (self.settings.name_encoding, "utf-8")):
                try:
                    return raw.decode(encoding)
                except UnicodeError:
                    continue
                except LookupError:
                    raise GlowtownError(
                        f'{self._name}: "{encoding}" is not a known encoding for its names. '
                        "Set GLOWTOWN_ZIP_ENCODING to one such as cp932, gbk or cp866."
                    ) from None
        return entry.orig_filename

    def _read_front(self, member: zipfile.ZipInfo, length: int, name: str) -> bytes:
        if not 0 <= member.header_offset <= self.blob.size:
            raise _damaged(name)
        return self.blob.read(member.header_offset, min(member.header_offset + length, self.blob.size))

    def _data_span(self, member: zipfile.ZipInfo, front: bytes, name: str) -> tuple[int, int]:
        if len(front) >= _LOCAL_HEADER.size:
            signature, name_length, extra_length = _LOCAL_HEADER.unpack_from(front)
            start = member.header_offset + _LOCAL_HEADER.size + name_length + extra_length
            if signature == b"PK\3\4" and start + member.compress_size <= self.blob.size:
                return start, start + member.compress_size
        raise _damaged(name)


def _rough_span(member: zipfile.ZipInfo) -> tuple[int, int]:
    return member.header_offset, member.header_offset + _HEADER_ALLOWANCE + member.compress_size


def _unpack(packed: bytes, member: zipfile.ZipInfo, name: str) -> bytes | None:
    """No more than the member's declared size, whatever the stream holds. None if the stream is invalid."""
    size = member.file_size
    # ImportError: a Python may be built without bz2 or lzma.
    with contextlib.suppress(ImportError):
        try:
            if member.compress_type == zipfile.ZIP_STORED:
                return packed
            if member.compress_type == zipfile.ZIP_DEFLATED:
                return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, size or 1)  # 0 would mean no bound
            if member.compress_type == zipfile.ZIP_BZIP2:
                import bz2

                return bz2.BZ2Decompressor().decompress(packed, size)
            if member.compress_type == zipfile.ZIP_LZMA:
                return _unpack_lzma(packed, size)
        except (zlib.error, OSError):
            return None
    method = "Deflate64" if member.compress_type == 9 else f"method {member.compress_type}"
    raise GlowtownError(f"{name}: it is compressed by {method}, which cannot be read. Make the zip with plain Deflate.")


def _unpack_lzma(packed: bytes, size: int) -> bytes | None:
    import lzma

    # A zip has four bytes of its own and then the properties. A .lzma file has the properties and then a size.
    as_lzma_file = packed[4:9] + b"\xff" * 8 + packed[9:]
    try:
        return lzma.LZMADecompressor(lzma.FORMAT_ALONE).decompress(as_lzma_file, size)
    except (lzma.LZMAError, MemoryError):
        return None


def _damaged(name: str) -> BadContentError:
    return BadContentError(f"{name}: this file is damaged or cut off in its zip. Get a fresh copy of the zip.")


def locate_in_zip(blob: Blob, name: str, path: str, settings: Settings, depth: int = 1) -> Location:
    """Find `path` in the zip that `blob` holds. The result owns the blob, which is closed on failure."""
    try:
        archive = ZipArchive(blob, name, settings)
        return ZipMount(archive, name, _wrapper(archive), is_whole=True).locate(path, depth)
    except BaseException:
        blob.close()
        raise


def _wrapper(archive: ZipArchive) -> str:
    """The lone folder that holds everything, or ""."""
    if len(archive.folders[""]) != 1:
        return ""
    (only,) = archive.folders[""]
    return "" if only in archive.members or only.lower() in _PROJECT_FOLDERS else only


class ZipMount(BaseMount):
    def __init__(self, archive: ZipArchive, name: str, root: str, *, is_whole: bool) -> None:
        """`is_whole` says that this stands for the zip itself, so that `root` is at most its wrapper."""
        super().__init__(name, archive.settings, is_remote=archive.blob.is_remote)
        self._archive = archive
        self._root = root
        # For paths that spell the wrapper out.
        self._unwrapped = ZipMount(archive, name, "", is_whole=False) if is_whole and root else None

    def files(self) -> list[str]:
        prefix = f"{self._root}/" if self._root else ""
        return sorted(path.removeprefix(prefix) for path in self._archive.members if path.startswith(prefix))

    def local_path(self, path: str) -> Path | None:
        return self._archive.blob.local_path if self._find(self.clean(path)) in self._archive.members else None

    def close(self) -> None:
        self._archive.blob.close()

    def missing(self, path: str) -> GlowtownError:
        if self._unwrapped and self.clean(path).startswith(f"{self._root}/"):
            return self._unwrapped.missing(path)
        return super().missing(path)

    def locate(self, path: str, depth: int) -> Location:
        path = self.clean(path)
        parts = path.split("/")
        for count, part in enumerate(parts, 1):
            front = "/".join(parts[:count])
            if is_zip_name(part) and (member := self._archive.members.get(self._find(front) or "")):
                name = self.describe(front)
                if depth == MAX_DEPTH:
                    raise GlowtownError(f"{name}: zips may be nested only {MAX_DEPTH} deep. Unpack the outer one.")
                inner = self._archive.open_inner(member, name)
                return locate_in_zip(inner, name, "/".join(parts[count:]), self._settings, depth + 1)
        found = self._find(path)
        if found is None:
            raise self.missing(path)
        if found in self._archive.members:
            folder, _, file = found.rpartition("/")
            return Location(self._inner_folder(folder, "/".join(parts[:-1])), file)
        return Location(self._inner_folder(found, path), None)

    def _inner_folder(self, root: str, path: str) -> "ZipMount":
        return ZipMount(self._archive, self.describe(path), root, is_whole=False) if path else self

    def _read_clean(self, path: str) -> bytes | None:
        member = self._archive.members.get(self._find(path) or "")
        if member is None:
            return None
        with self._archive.forgetting_on_error(member):
            return self._unpacked(self._archive.read(member, self.describe(path)), path)

    def _find(self, path: str) -> str | None:
        """The full name in the zip of a file or folder."""
        if (stored := self.stored_spelling(path)) is not None:
            return join(self._root, stored)
        return self._unwrapped._find(path) if self._unwrapped else None

    def _names_in(self, folder: str) -> Collection[str]:
        return self._archive.folders.get(join(self._root, folder), ())
