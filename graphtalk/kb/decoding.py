"""From a file's bytes to its text, within the limits that every reader shares."""

import gzip
import io
import unicodedata
import zlib
from pathlib import Path

from graphtalk.errors import InputError, TooLargeError

MAX_BYTES = 128 * 2**20
"""The most that a file may hold, and the most that it may unpack to."""


def read_file(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, str(path))
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # a pipe reports no size
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error


def check_size(size: int, source: str, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise TooLargeError(
            f"{source} holds more than {limit / 2**20:g} MiB, the limit. Leave out unused rows or columns."
        )


def unpack(data: bytes, source: str, limit: int = MAX_BYTES) -> bytes:
    """`data`, or its contents if it is gzipped. No more than `limit` bytes are ever unpacked."""
    check_size(len(data), source)
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{source} is a damaged gzip file ({error}). Copy it again.") from error
    check_size(len(data), f"{source}, unpacked,", limit)
    return data


def decode(data: bytes, source: str) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with "\\n" for line ends and accents composed."""
    from bs4.dammit import UnicodeDammit  # slow to import

    if not data:
        return ""
    # A byte-order mark, then these in order. Statistical detectors misread short UTF-8 tables ("CafÃ©").
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if decoded.contains_replacement_characters or "\0" in text:
        raise InputError(f"{source} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or as xlsx.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", ""))
