"""Builds HTML and SVG as a tree, so that no text can ever be taken for markup."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias
from xml.etree.ElementTree import Element

Content: TypeAlias = Element | str | None


def tag(name: str, *contents: Content, **attributes: str | float) -> Element:
    """`name` may carry classes, as in "p.note". An underscore in an attribute's name stands for a hyphen."""
    name, *classes = name.split(".")
    values = {key.rstrip("_").replace("_", "-"): _written(value) for key, value in attributes.items()}
    element = Element(name, values | ({"class": " ".join(classes)} if classes else {}))
    for content in contents:
        if isinstance(content, Element):
            element.append(content)
        elif content and len(element):
            element[-1].tail = (element[-1].tail or "") + content
        elif content:
            element.text = (element.text or "") + content
    return element


def table(heads: Sequence[str], rows: Iterable[Sequence[Content]]) -> Element:
    """On a phone each row becomes a card, whose cells carry their own heads."""
    cells = ([tag("td", cell, data_head=head) for head, cell in zip(heads, row, strict=True)] for row in rows)
    head = tag("thead", tag("tr", *(tag("th", each) for each in heads)))
    return tag("table", head, tag("tbody", *(tag("tr", *row) for row in cells)))


def percent(share: float) -> str:
    return f"{share:.2%}"


def _written(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.6g}"
