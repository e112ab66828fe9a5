"""Finds phrases and the names of rows in a reply, whatever their case, accents and punctuation."""

import re
from collections.abc import Iterable

from graphtalk.dialogue.reply import Reply
from graphtalk.text.tokens import words

Words = tuple[str, ...]


def plain(text: str) -> Words:
    """A number stays whole, so that "9" is not found in "9.50"."""
    unmarked = (re.sub(r"[,']", "", word).replace(":", ".").strip(".") for word in words(text.replace("&", " and ")))
    return tuple(word for word in unmarked if any(map(str.isalnum, word)))


def holds(text: str, phrase: str) -> bool:
    """A phrase with no word in it, such as "£", is looked for as it stands."""
    wanted = " ".join(plain(phrase))
    return f" {wanted} " in f" {' '.join(plain(text))} " if wanted else phrase in text


class RowNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = {key: name for name in names if (key := plain(name))}
        self._longest = max(map(len, self._names), default=0)

    def find(self, reply: Reply) -> list[str]:
        """In the reply's order, once each. A name inside a longer one, or a count that spells one, names no row."""
        text = reply.response
        for entity in reply.entities:
            if entity.source == "count":
                text = text[: entity.start] + " " * (entity.end - entity.start) + text[entity.end :]
        said, found, at = plain(text), [], 0
        while at < len(said):
            spans = (said[at : at + size] for size in range(self._longest, 0, -1))
            if key := next((span for span in spans if span in self._names), ()):
                found.append(self._names[key])
            at += len(key) or 1
        return list(dict.fromkeys(found))
