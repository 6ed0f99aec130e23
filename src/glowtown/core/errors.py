"""The one error and the one warning that users see, and the kinds of error that callers must tell from the rest."""

import difflib
import warnings
from collections.abc import Iterable

from glowtown.core.terminal import escape_controls


class GlowtownError(Exception):
    """A problem that the user can fix. The message gives the file, the place, the cause and the fix."""

    def __str__(self) -> str:
        return escape_controls(super().__str__())


class GlowtownWarning(UserWarning):
    """Something was worked around, and the user should know."""

    def __str__(self) -> str:
        return escape_controls(super().__str__())


def issue_warning(message: str) -> None:
    warnings.warn(message, GlowtownWarning, stacklevel=2)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the likeliest choice for a mistyped word, or lists them all."""
    if not (names := list(choices)):
        return "There are none at all."
    likely = difflib.get_close_matches(word[:100].lower(), names, n=1)
    return f'Did you mean "{likely[0]}"?' if likely else f"Choose from: {', '.join(names)}."


class BadContentError(GlowtownError):
    """The bytes arrived, but are damaged, cut off or too large. No cache may keep them."""


class MissingOrRefusedError(GlowtownError):
    """A server refuses a file, but gives that same answer for files that it lacks."""
