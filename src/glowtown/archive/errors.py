"""The kinds of failure that callers must tell from the rest."""

from glowtown.core.errors import GlowtownError


class BadContentError(GlowtownError):
    """The bytes arrived, but are damaged, cut off or too large. No cache may keep them."""


class MissingOrRefusedError(GlowtownError):
    """A server refuses a file, but gives that same answer for files that it lacks."""
