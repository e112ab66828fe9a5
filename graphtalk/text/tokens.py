"""Splits text into the lower-case, accent-free words that models and indexes work on."""

import re
import unicodedata
from typing import NamedTuple

from graphtalk.errors import InputError

MAX_CHARACTERS = 2000

# \w leaves out combining marks, which would split decomposed accents and Indic words.
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff])"
_TOKEN = re.compile(
    rf"""
      \d+(?:[:.,]\d+)+                              # 17:30, 3.8, 2,800
    | \d+(?=(?:[ap]\.?m|st|nd|rd|th)\b)             # the 5 of 5pm
    | [ap]\.m\b\.?
    | {_LETTER}+(?=n['’]t\b) | n['’]t\b             # do n't, as the treebanks have it
    | (?<=\w)['’](?:s|m|d|ll|re|ve)\b
    | (?:{_LETTER}|\d)+
    | [^\s\x00-\x1f\u200b-\u200f\ufe0f\ufeff]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_PLAIN = str.maketrans({"’": "'", "‘": "'", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})


class Token(NamedTuple):
    """A normalised word, and where it stands in the text as it was typed."""

    word: str
    start: int
    end: int


def fold(text: str) -> str:
    """Lower-case `text` and drop its accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_PLAIN)


def tokenize(text: str) -> list[Token]:
    return [Token(word, *found.span()) for found in _TOKEN.finditer(text) if (word := fold(found[0]).strip())]


def words(text: str) -> list[str]:
    return [token.word for token in tokenize(text)]


def squash(text: str) -> str:
    """The key under which spellings agree: "Guest House", "guesthouse" and "guest-house" share one."""
    return re.sub(r"(?<!\d)\.|\.(?!\d)|[^\w.\u0900-\u0dff]|_", "", fold(text).replace("&", "and"))


def check_message(text: str) -> None:
    """Refuse what no assistant should be asked to answer."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters. Send at most {MAX_CHARACTERS:,}.")
    if re.search(r"[\ud800-\udfff]", text):
        raise InputError("The text holds half of a surrogate pair. Send valid Unicode.")
    if not any(fold(found[0]).strip() for found in _TOKEN.finditer(text)):
        raise InputError("The text is blank. Send at least one word.")
