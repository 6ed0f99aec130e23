"""Breaks a line of text to fit a width."""

import re
from collections.abc import Callable

_IDEOGRAPHS = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_OPENING = "\u3008\u300a\u300c\u300e\u3010\uff08"
_CLOSING = "\u3001\u3002\u3009\u300b\u300d\u300f\u3011\u30fc\uff01\uff09\uff0c\uff0e\uff1a\uff1b\uff1f\u2026.,!?)"
# Chinese and Japanese have no spaces, so each character is a word, along with the punctuation that clings to it.
_WORD = re.compile(f" *[{_OPENING}]*(?:[{_IDEOGRAPHS}]|[^ {_IDEOGRAPHS}]+)[{_CLOSING}]*| +")


def wrap(line: str, width: float, measure: Callable[[str], float], break_words: bool = False) -> list[str]:
    """A word that is too long has a row to itself, or with `break_words` runs on into the next."""
    if measure(line) <= width:
        return [line]
    rows = [""]
    for word in _WORD.findall(line):
        for part in word if break_words and measure(word) > width else [word]:
            if not rows[-1] or measure(rows[-1] + part) <= width:
                rows[-1] += part
            else:
                rows.append(part.lstrip(" "))
    return rows
