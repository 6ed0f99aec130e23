"""The one kind of failure that caches must tell from the rest."""

from glowtown.core.errors import GlowtownError


class BadContentError(GlowtownError):
    """The bytes arrived, but are damaged, cut off or too large. No cache may keep them."""
