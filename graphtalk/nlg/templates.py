"""Named templates, which an operator can replace. A template is text with {fields}, and runs no code."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from string import Formatter

from graphtalk.errors import InputError
from graphtalk.nlg.text import Phrase, Text, capitalize, concat, join

_LONGEST = 1000
_MOST_REPEATS = 2


@lru_cache(maxsize=4096)
def _parse(template: str) -> tuple[tuple[str, str | None], ...]:
    """Each stretch of literal text, with the field that follows it."""
    parts = tuple(Formatter().parse(template))
    if any(spec or conversion for _, _, spec, conversion in parts):
        raise ValueError("a field takes no format")
    return tuple((literal, field) for literal, field, _, _ in parts)


def fields_of(template: str) -> list[str]:
    return list(dict.fromkeys(field for _, field in _parse(template) if field is not None))


def check_template(name: str, template: str, defaults: Mapping[str, str], required: Iterable[str] = ()) -> None:
    """A replacement may use the fields of the template that it replaces, and no others. It keeps those `required`."""
    if name not in defaults:
        near = get_close_matches(name, defaults, n=1)
        remedy = f'Did you mean "{near[0]}"? ' if near else ""
        raise InputError(f'[wording] has no template "{name}". {remedy}docs/wording.md lists the templates.')
    try:
        used = fields_of(template)
    except ValueError as error:
        raise InputError(
            f"[wording] {name} cannot be read ({error}). Write a field as {{name}}, and a brace as {{{{ or }}}}."
        ) from None
    allowed = fields_of(defaults[name])
    for field in used:
        if field not in allowed:
            remedy = "Use only " + ", ".join(f"{{{each}}}" for each in allowed) if allowed else "It takes no fields"
            raise InputError(f"[wording] {name} has no field {{{field}}}. {remedy}.")
        # Templates nest, so repeats multiply.
        if sum(each == field for _, each in _parse(template)) > _MOST_REPEATS:
            raise InputError(f"[wording] {name} repeats {{{field}}}. Use a field at most {_MOST_REPEATS} times.")
    if len(template) > _LONGEST:
        raise InputError(f"[wording] {name} is too long. Write at most {_LONGEST:,} characters.")
    if not template.strip():
        raise InputError(f"[wording] {name} is blank. Write its text, or remove the line to keep the default.")
    for field in required:
        if field not in used:
            raise InputError(f"[wording] {name} leaves out {{{field}}}, which the customer must see. Put it back in.")


class Wording:
    """Templates by name, which have been checked."""

    def __init__(self, templates: Mapping[str, str]) -> None:
        self._templates = templates

    def phrase(self, template: str, /, **fields: Phrase) -> Text:
        """Fills the template of that name. What is filled in is never read as a template."""
        parts = _parse(self._templates[template])
        return concat(*(concat(literal, fields[field] if field else "") for literal, field in parts))

    def say(self, template: str, /, **fields: Phrase) -> Text:
        """A whole sentence: as `phrase`, with a capital letter."""
        return capitalize(self.phrase(template, **fields))

    def series(self, phrases: Iterable[Phrase], last: str = "and") -> Text:
        """ "A, B and C". `last` is the template that joins the last two: "and" or "or"."""
        parts = [part for phrase in phrases if (part := concat(phrase))]
        if len(parts) < 2:
            return concat(*parts)
        return self.phrase(last, others=join(parts[:-1], ", "), last=parts[-1])
