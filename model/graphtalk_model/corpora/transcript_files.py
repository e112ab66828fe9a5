"""Reads a team's own chat transcripts, with no labels: a file, a zip or a folder."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import dropwhile, groupby
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk.kb.decoding import decode
from graphtalk.kb.json_text import is_json
from graphtalk.kb.sheets import read_delimited
from graphtalk.kb.workbook import is_workbook, read_workbook
from graphtalk_model.corpora.chats import whatsapp
from graphtalk_model.corpora.chats.archives import export_files
from graphtalk_model.corpora.chats.json_exports import EXAMPLE, read_json
from graphtalk_model.corpora.chats.messages import Chat, Message, NotChatsError, warn
from graphtalk_model.corpora.chats.rows import holds_chats, read_sheet
from graphtalk_model.corpora.chats.speakers import Role, assign_roles


@dataclass(frozen=True)
class Transcript:
    id: str
    """Unique in its file."""
    messages: list[tuple[Role, str]]
    """The user first, then each side in turn. There are at least two, and either side may have the last."""


def read_transcripts(path: str | Path) -> list[Transcript]:
    """Leaves out private notes, what the assistant says before the user has spoken, and dialogues with no answer.

    A guess at the order of messages, or at who is staff, gives a `UserWarning`.
    """
    transcripts: dict[str, Transcript] = {}
    for chats in _read_files(Path(path)):
        roles = assign_roles(chats)
        for name, messages in chats:
            if len(turns := _alternate(messages, roles)) > 1:
                while name in transcripts:
                    name += f"#{len(transcripts) + 1}"
                transcripts[name] = Transcript(name, turns)
    if not transcripts:
        raise InputError(
            f"{path} holds no dialogue in which an assistant answers a user. Give one a line, as in {EXAMPLE}, "
            "or a table with conversation, speaker and text columns."
        )
    return list(transcripts.values())


def _alternate(messages: list[Message], roles: Mapping[str, Role | None]) -> list[tuple[Role, str]]:
    spoken = ((role, message.text) for message in messages if (role := roles[message.speaker]))
    runs = groupby(dropwhile(lambda said: said[0] != "user", spoken), key=lambda said: said[0])
    return [(role, " ".join(text for _, text in run)) for role, run in runs]


def _read_files(path: Path) -> Iterator[list[Chat]]:
    """The chats of each file, whose speakers are its own."""
    exports = []
    for source, data in export_files(path):
        suffix = Path(source).suffix.lower()
        try:
            if is_workbook(data):
                sheets = read_workbook(data, source)
                with_chats = [sheet for sheet in sheets if holds_chats(sheet.header)]
                yield [chat for sheet in with_chats or sheets for chat in read_sheet(sheet)]
            elif is_json(text := decode(data, source)) or suffix in (".json", ".jsonl", ".ndjson"):
                yield read_json(text, source)
            elif suffix not in (".csv", ".tsv") and whatsapp.is_whatsapp(text):
                exports.append(whatsapp.read_export(text, source))
            elif table := read_delimited(text, source):
                yield read_sheet(table)
        except NotChatsError as error:
            if source == str(path):
                raise
            warn(f"A file was left out. {error}")
    yield whatsapp.read_exports(exports)
