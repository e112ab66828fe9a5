"""Reads JSON and JSON Lines alike, keeping each value's line and each number's spelling."""

import json
import re
from collections.abc import Iterator
from typing import Any

from graphtalk.errors import InputError

_SPACE = re.compile(r"\s*")


def is_json(text: str) -> bool:
    """By its opening. A CSV may start with a bracket too, as in "[Draft] Menu"."""
    return re.match(r'\s*(?:\[\s*[\[\]{"]|\{\s*["}])', text) is not None


def json_values(text: str, source: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with the line that it starts on. Numbers come as text, so 3.80 stays "3.80"."""
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_object, strict=False
    )
    line, counted, end = 1, 0, 0
    while (start := _skip_space(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
            if re.search(r"\\u[dD][89a-fA-F]", text[start:end]):
                json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            began = f", in the value that starts on line {line}" if error.lineno > line else ""
            raise InputError(
                f"{source}, line {error.lineno}: not valid JSON ({error.msg}, at column {error.colno}{began}). "
                "Correct it."
            ) from error
        except UnicodeEncodeError as error:
            raise InputError(f"{source}, line {line}: a string holds half of a surrogate pair. Remove it.") from error
        except RecursionError as error:
            raise InputError(f"{source}, line {line}: the JSON is nested too deeply. Flatten it.") from error
        except KeyError as error:
            raise InputError(f"{source}, from line {line}: an object has the key {error} twice. Keep one.") from error
        yield line, value


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] != value:
                raise KeyError(key)
    return members
