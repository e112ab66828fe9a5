"""What was found in a team's files, and how well the trained assistant does, in words for a non-specialist."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from graphtalk.assistant import Assistant
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk_model.evaluation.closed_loop.booking_desk import BookingDesk
from graphtalk_model.evaluation.closed_loop.command import rehearse, world_of
from graphtalk_model.evaluation.closed_loop.episode import Episode
from graphtalk_model.evaluation.closed_loop.report import percent, summarise
from graphtalk_model.evaluation.closed_loop.transcript_turns import read_turns
from graphtalk_model.evaluation.closed_loop.world import NOW
from graphtalk_model.labelling.transcripts.bookings import booking_in
from graphtalk_model.labelling.transcripts.privacy import INTRODUCTION
from graphtalk_model.labelling.transcripts.reading import Message
from graphtalk_model.labelling.transcripts.study import Study

GOALS = 100
_MOST_LISTED = 8
_KINDS = {"flag": "yes/no"}
_GOOD_SUCCESS = 85


def findings(study: Study) -> str:
    sizes = {split: len(found) for split, found in study.transcripts.items()}
    lines = [
        f"{study.source} has {study.total:,} dialogues. {sizes['train']:,} are to train on, {sizes['dev']:,} to check."
    ]
    lines += study.kb.notes
    if not study.is_english:
        lines.append("They are not in English, so words are joined by co-occurrence (PPMI), and nothing is booked.")
    for table in study.schema.tables:
        lines += ["", *_table(study, table)]
    used = {index.source for index in study.reader.catalog.tables.values()}
    lines += [
        f"Left out, since the assistant seldom names its rows: {name}" for name in study.kb.tables if name not in used
    ]
    if study.schema.aliases:
        aliases = (f"{', '.join(found)} = {value}" for value, found in study.schema.aliases.items())
        lines += ["", f"Other ways to say a value: {'; '.join(aliases)}"]
    turns = [each for dialogue in study.labelled["train"] for each in dialogue]
    linked = sum(bool(each.exchange.offered or each.exchange.told or each.given) for each in turns)
    understood = sum(each.turn.move != "unclear" for each in turns)
    lines += [
        "",
        f"Of {len(turns):,} turns, {percent(linked, len(turns))}% are linked to a row, a cell or a booking detail.",
        f"{percent(understood, len(turns))}% could be labelled, small talk included. The rest are not learnt from.",
    ]
    if unfound := _unfound(study):
        lines += ["", "Often written like a value, and not in the table (dialogues):", f"  {', '.join(unfound)}"]
        lines.append("  Add a row for one that you offer, or an alias for one that the table spells otherwise.")
    return "\n".join([*lines, "", "To correct any of this, or add aliases, give --schema FILE (docs/own-data.md)."])


def results(study: Study, bundle: Bundle, seed: int) -> str:
    exact = bundle.manifest.training["dev"]["score"]
    lines = [f"On the held-out dialogues, {exact:.1f}% of the model's lookups and responses are exactly as labelled."]
    desk = BookingDesk()
    assistant = Assistant(bundle.path, study.kb, device="cpu", on_action=desk, clock=lambda: NOW)
    if not study.is_english:
        lines.append("The simulated user speaks only English, so there is no closed-loop figure.")
        return "\n".join([*lines, *_replayed(study, assistant)])
    world = world_of(assistant)
    source = read_turns(study.transcripts["dev"], world)
    episodes, _ = rehearse(assistant, desk, world, source, goals=GOALS, seed=f"{seed} dev")
    summary = summarise(episodes)
    lines.append(
        f"A simulated customer, using held-out phrasings, got what they came for in {summary['success']}% of "
        f"{GOALS} conversations, with {summary['fact_errors']} wrong facts."
    )
    lines += [f"  {count} failed: {cause}" for cause, count in summary["failures_by_cause"].items()]
    if summary["success"] < _GOOD_SUCCESS:
        lines.append("  That is low. Check the columns above, add dialogues, or train for longer with --epochs.")
    won = [episode for episode in episodes if not episode.failure]
    lost = [episode for episode in episodes if episode.failure]
    for title, chosen in (("A conversation that succeeded", won[:2]), ("One that failed", lost[:1])):
        lines += [line for episode in chosen for line in ("", f"{title}:", *_conversation(episode))]
    return "\n".join(lines)


def _table(study: Study, table: TableSchema) -> Iterator[str]:
    index = study.reader.catalog.tables[table.name]
    chats = [[each.exchange for each in dialogue] for dialogue in study.labelled["train"]]
    told = Counter(name for chat in chats for e in chat if e.table.name == table.name for name in e.told)
    yield f'{index.source}: {len(index.rows):,} rows, each called "{table.label}"'
    width = max(map(len, index.headers.values()))
    for column in table.columns:
        kind = _KINDS.get(column.kind, column.kind)
        yield f"  {index.headers[column.name]:{width}}  {kind:7} {_part(table, column, told[column.name])}"
    if table.details:
        made = sum(bool(booking_in(chat, table)) for chat in chats)
        yield f"  A booking takes: {', '.join(column.name for column in table.details)} (found in {made} dialogues)"
    else:
        yield "  No bookings were found, so the assistant makes none."


def _part(table: TableSchema, column: Column, told: int) -> str:
    if column.name == table.key:
        return "names a row"
    if column.searched:
        part = "searched by, and asked for before any offer" if column.needed else "searched by"
    else:
        part = "asked about" if told else "told if asked, though no transcript gives it"
    return f'{part}: "{column.says[0] if column.says else column.label}"'


def _unfound(study: Study) -> list[str]:
    counts: Counter[str] = Counter()
    for transcript in study.transcripts["train"]:
        counts.update({run: 1 for _, text in transcript.messages for run in _capitalised(study.reader.message(text))})
    ordinary = {word for found in study.transcripts["train"] for _, text in found.messages for word in text.split()}
    runs = [(run, count) for run, count in counts.most_common() if not ordinary.issuperset(run.lower().split())]
    return [f"{run} ({count})" for run, count in runs[:_MOST_LISTED] if count > 1]


def _capitalised(message: Message) -> Iterator[str]:
    """Runs of unlinked words with capitals, inside a sentence, less the names that people give as their own."""

    def is_proper(at: int) -> bool:
        word = message.plain_words[at]
        is_inside = message.word(at - 1)[-1:].isalnum() and not INTRODUCTION.search(message.before(at))
        return (
            is_inside
            and word.isalpha()
            and word not in FUNCTION_WORDS
            and message.text[message.units[at].start].isupper()
        )

    for proper, group in groupby(range(len(message.units)), is_proper):
        if proper:
            positions = list(group)
            yield message.text[message.units[positions[0]].start : message.units[positions[-1]].end]


def _conversation(episode: Episode) -> Iterator[str]:
    for exchange in episode.exchanges:
        yield from _exchange(exchange.text, exchange.reply.response)


def _replayed(study: Study, assistant: Assistant) -> Iterator[str]:
    for transcript in study.transcripts["dev"][:2]:
        conversation = assistant.conversation()
        yield from ("", "Its answers to a held-out customer:")
        for _, text in transcript.messages[::2]:
            yield from (
                _exchange(text, conversation.say(text[:200]).response) if any(map(str.isalnum, text[:200])) else ()
            )


def _exchange(text: str, response: str) -> Sequence[str]:
    return f"  customer:  {text}", f"  assistant: {response}"
