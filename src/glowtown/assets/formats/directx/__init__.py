"""DirectX `.x` files: text or binary, and either of them compressed."""

import re

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.directx.scene import SceneBuilder
from glowtown.assets.formats.directx.syntax import inflate, parse_binary, parse_text
from glowtown.core.jobs import Job
from glowtown.core.text import decode_text

_HEADER = re.compile(rb"\s*xof \d{4}(txt |bin |tzip|bzip)(\d{4})")


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    if not data.startswith(b"xof "):
        data = decode_text(data).encode()  # a text editor may have saved it with a byte-order mark, or as UTF-16
    if not (header := _HEADER.match(data)):
        raise context.error('it is not a DirectX model, which begins like "xof 0303txt 0032".')
    encoding = header[1]
    body = data[header.end() :]
    if encoding.endswith(b"zip"):
        body = inflate(body, context)
    if encoding.startswith(b"t"):
        root = yield from parse_text(decode_text(body), context)
    else:
        root = yield from parse_binary(body, 8 if header[2] == b"0064" else 4, context)
    return Parsed((yield from SceneBuilder(root, context).build()))
