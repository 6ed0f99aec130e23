"""A DAE file's XML, with its elements by id and its arrays of numbers."""

import re
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.polygons import numbers_in
from glowtown.core.arrays import Floats, Ints
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text


class Document:
    def __init__(self, data: bytes, context: ReadContext) -> None:
        self.context = context
        text = re.sub(r"\A\s*<\?xml[^>]*>", "", decode_text(data))  # the encoding that it declared is gone
        if "<!ENTITY" in text:
            raise context.error("it defines XML entities, which no exporter does. Export it again.")
        # Exporters leave control characters and bare ampersands in names.
        text = re.sub(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", "&amp;", text)
        try:
            self.root = fromstring(text.encode().translate(None, bytes({*range(32)} - {9, 10, 13})))
        except ParseError as error:
            cause = str(error).partition(":")[0]
            raise context.error(
                f"it can't be read as DAE ({cause}). Copy or export it again.", error.position[0]
            ) from None
        self._by_id: dict[str, list[Element]] = {}
        self._tables: dict[Element, Floats] = {}
        for element in self.root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if "id" in element.attrib:
                self._by_id.setdefault(element.attrib["id"], []).append(element)
        if self.root.tag != "COLLADA":
            raise context.error("it is XML, but not a DAE model. Export it again.")
        tool = self.root.findtext("asset/contributor/authoring_tool", "")
        self.by_blender = bool(re.match(r"Blender (?!2\.[0-7])", tool))
        """Whether Blender 2.8 or later wrote it, which departs from the standard in ways of its own."""

    def error(self, element: Element, problem: str) -> GlowtownError:
        which = f' "{element.get("id")}"' if element.get("id") else ""
        return self.context.error(f"its <{element.tag}>{which} {problem}. Export it again.")

    def find(self, reference: str | None, *tags: str) -> Element | None:
        """By its id or its URL. Some exporters give the same id to things of different kinds."""
        name = (reference or "").strip().removeprefix("#")
        alike = self._by_id.get(name) or self._by_id.get(unquote(name), [])
        return next((each for each in alike if each.tag in tags), None)

    def need(self, user: Element, key: str, *tags: str) -> Element:
        if (found := self.find(user.get(key), *tags)) is None:
            raise self.error(user, f'refers to "{user.get(key, "")}", which the file doesn\'t hold')
        return found

    def inputs(self, owner: Element | None) -> dict[str, Element]:
        """The source of each of its inputs, by meaning."""
        given = [] if owner is None else owner.findall("input")
        found = {each.get("semantic", ""): self.find(each.get("source"), "source") for each in given}
        return {meaning: source for meaning, source in found.items() if source is not None}

    def numbers(self, element: Element | None) -> Floats:
        if element is None or not element.text or element.text.isspace():
            return np.zeros(0)
        try:
            return numbers_in(re.sub(r",(?=\d)", ".", element.text).replace(",", " "), " ")
        except ValueError:
            raise self.error(element, "holds something other than numbers") from None

    def indices(self, element: Element | None) -> Ints:
        numbers = self.numbers(element)
        if element is not None and not ((np.abs(numbers) < 2**31) & (numbers == np.rint(numbers))).all():
            raise self.error(element, "holds something other than whole numbers")
        return numbers.astype(np.intp)

    def number(self, element: Element | None, default: float) -> float:
        return next((value for value in self.numbers(element)[:1].tolist() if np.isfinite(value)), default)

    def whole(self, element: Element, key: str, default: int) -> int:
        if not (text := element.get(key, str(default)).strip()).isdecimal() or len(text) > 9:
            raise self.error(element, f'has "{text:.20}" as its {key}')
        return int(text)

    def table(self, source: Element) -> Floats:
        """A source's numbers, with a row for each item."""
        if source not in self._tables:
            accessor = source.find("technique_common/accessor")
            accessor = Element("accessor") if accessor is None else accessor
            array = self.find(accessor.get("source"), "float_array")
            numbers = self.numbers(source.find("float_array") if array is None else array)
            numbers = numbers[self.whole(accessor, "offset", 0) :]
            width = self.whole(accessor, "stride", 1) or 1
            self._tables[source] = numbers[: len(numbers) // width * width].reshape(-1, width)
        return self._tables[source]


def words_of(source: Element | None) -> list[str]:
    """A source's names."""
    arrays = [] if source is None else [each for each in source if each.tag.endswith("_array")]
    return (arrays[0].text or "").split() if arrays else []


def name_of(element: Element) -> str:
    return element.get("name") or element.get("id") or element.get("sid") or ""
