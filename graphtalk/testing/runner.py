"""Plays test conversations through one assistant, in this process."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from graphtalk.assistant import Assistant
from graphtalk.dialogue.reply import Reply
from graphtalk.engine import bundled_kb, read_config
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, load_kb
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import Config
from graphtalk.runtime.bundle import Bundle
from graphtalk.testing.booking_checks import check_bookings
from graphtalk.testing.cases import DEFAULT_NOW, Case, read_cases
from graphtalk.testing.phrases import RowNames
from graphtalk.testing.reply_checks import check_reply


class Script(NamedTuple):
    """A conversation, where it is written, and the tables that it is played on."""

    place: str
    case: Case
    kb: Path | None


class Result(NamedTuple):
    script: Script
    replies: list[Reply]
    unmet: list[list[str]]
    """For each reply, what was expected of it and does not hold."""
    unmet_bookings: list[str]

    @property
    def passed(self) -> bool:
        return not any(self.unmet) and not self.unmet_bookings


def read_scripts(files: Sequence[Path], kb: Path | None = None) -> list[Script]:
    scripts = []
    for file in files:
        for line, case in read_cases(file):
            place = f"{file}, line {line}"
            scripts.append(Script(place, case, _find_kb(case.kb, file.parent, kb, place)))
    return scripts


def _find_kb(name: str | None, folder: Path, given: Path | None, place: str) -> Path | None:
    if name is None or (given and name in (given.name, given.stem)):
        return given
    paths = (folder / "kbs" / name, folder / name)
    if found := next(filter(Path.exists, paths), given):
        return found
    raise InputError(f'{place}: the kb "{name}" is at neither {paths[0]} nor {paths[1]}. Move it there, or pass --kb.')


def play(scripts: Sequence[Script], model: str | Path, config: Path | None = None) -> Iterator[Result]:
    """Loads the model once, and each KB once, so the results come grouped by KB. Every booking is confirmed."""
    assistant, now, bundle = None, DEFAULT_NOW, Bundle.open(model)
    for path in dict.fromkeys(script.kb for script in scripts):
        tables, settings = _tables(path, bundle), read_config(config, path, bundle)
        if assistant is None:
            assistant = Assistant(model, tables, config=settings, clock=lambda: now)  # noqa: B023
        else:
            assistant.catalog = assistant.engine.fit(tables, settings)
        # Format 1 has a catalog of its own, which knows no key columns.
        catalog = assistant.catalog if isinstance(assistant.catalog, Catalog) else Catalog(tables, settings)
        names = RowNames(index.name(row) for index in catalog.tables.values() for row in range(len(index.rows)))
        for script in scripts:
            if script.kb == path:
                now = script.case.now
                yield _play(script, assistant, names, settings)


def _tables(path: Path | None, bundle: Bundle) -> KnowledgeBase:
    tables = load_kb(path) if path else bundled_kb(bundle)
    if tables is None:
        raise InputError(f'"{bundle.manifest.name}" carries no tables. Give it a knowledge base with --kb.')
    return tables


def _play(script: Script, assistant: Assistant, names: RowNames, config: Config) -> Result:
    conversation = assistant.conversation()
    replies = [conversation.say(step.user) for step in script.case.turns]
    named = [names.find(reply) for reply in replies]
    wording = [*config.wording.items(), *(item for table in config.tables.values() for item in table.wording.items())]
    unmet = [
        list(check_reply(step, replies[at], named[: at + 1], wording)) for at, step in enumerate(script.case.turns)
    ]
    actions = (action for reply in replies for action in reply.actions)
    return Result(script, replies, unmet, list(check_bookings(script.case, actions)))
