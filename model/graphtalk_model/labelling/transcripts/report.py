"""What was found in a team's files, and how well the trained assistant does, in words for a non-specialist."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from graphtalk.assistant import Assistant
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text.english import FUNCTION_WORDS, counted
from graphtalk_model.evaluation.closed_loop.report import percent
from graphtalk_model.evaluation.staff_replay import Answer, Replayed
from graphtalk_model.labelling.transcripts.bookings import booking_in
from graphtalk_model.labelling.transcripts.privacy import INTRODUCTION
from graphtalk_model.labelling.transcripts.reading import Message
from graphtalk_model.labelling.transcripts.study import Study

_MOST_LISTED = 8
_KINDS = {"flag": "yes/no"}
_GOOD_SHARE = 70
_FEW_TURNS = 40
_REQUESTS = frozenset(Answer) - {Answer.COURTESY}


def findings(study: Study) -> str:
    sizes = {split: len(found) for split, found in study.transcripts.items()}
    lines = [
        f"{study.source} has {counted(study.total, 'dialogue')}. "
        f"{sizes['train']:,} are to train on, {sizes['dev']:,} to check."
    ]
    lines += study.kb.notes
    if not study.is_english:
        lines.append("They are not in English, so words are joined by co-occurrence (PPMI), and nothing is booked.")
    for table in study.schema.tables:
        lines += ["", *_table(study, table)]
    used = {index.source for index in study.reader.catalog.tables.values()}
    lines += [
        f"Not learnt from, since the assistant seldom names its rows: {name}"
        for name in study.kb.tables
        if name not in used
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


def imitation_results(study: Study, bundle: Bundle) -> str:
    exact = bundle.manifest.training["dev"]["score"]
    lines = [
        f"On the held-out dialogues, {exact:.1f}% of the model's lookups and responses are exactly as labelled.",
        "That measures imitation, and not whether customers are helped.",
    ]
    return "\n".join([*lines, *_replayed(study, Assistant(bundle.path, study.kb, device="cpu"))])


def comparison(study: Study, replays: Mapping[str, Sequence[Replayed]], kept: str) -> str:
    """`replays` are of the same turns, by the name of each candidate."""
    turns, dialogues = replays[kept], len(study.transcripts["dev"])
    if dialogues:
        lines = [f"{len(turns):,} real turns, of {counted(dialogues, 'held-out dialogue')}, were replayed."]
    else:
        lines = ["One dialogue leaves none to hold out, so its own turns were replayed. Expect less of new ones."]
    if len(turns) < _FEW_TURNS:
        lines.append("That is too few to go by. Give more dialogues for a figure that you can trust.")
    lines += ["An answer is useful if it does what the staff's did (docs/own-data.md has the rules).", ""]
    rows: dict[str, Collection[Answer]] = {f"The staff {answer}": [answer] for answer in Answer}
    rows |= {"Useful, courtesies aside": _REQUESTS, "Useful, of all turns": list(Answer)}
    width = max(map(len, rows))
    lines.append(f"{'':{width}}  turns  " + "  ".join(replays))
    for title, answers in rows.items():
        if count := sum(turn.answer in answers for turn in turns):
            shares = (f"{useful_share(found, answers):.1f}%".rjust(len(name)) for name, found in replays.items())
            lines.append(f"{title:{width}}  {count:5}  " + "  ".join(shares))
    counts = (str(sum(len(turn.wrong) for turn in found)).rjust(len(name)) for name, found in replays.items())
    lines += [f"{'Wrong facts':{width}}         " + "  ".join(counts), "", f"Kept: {kept}."]
    if useful_share(turns) < _GOOD_SHARE:
        lines.append("That is low. Check the columns above, and see in the report what these customers ask for.")
    return "\n".join(lines)


def useful_share(turns: Sequence[Replayed], answers: Collection[Answer] = _REQUESTS) -> float:
    useful = [turn.is_useful for turn in turns if turn.answer in answers]
    return percent(sum(useful), len(useful))


def faults(study: Study, replays: Mapping[str, Sequence[Replayed]], kept: str) -> str:
    """Every wrong fact that was counted, and every other turn of the kept candidate that was not useful."""
    lines = []
    for name, turns in replays.items():
        for turn in (turn for turn in turns if turn.wrong):
            lines += ["", *(f"Wrong fact, {name}: {study.scrubber.mask(fault)}" for fault in turn.wrong)]
            lines += _turn(study, turn)
    for turn in (turn for turn in replays[kept] if not turn.is_useful and not turn.wrong):
        lines += ["", f"Not useful, where the staff {turn.answer}:", *_turn(study, turn)]
    return "\n".join(lines)


def _turn(study: Study, turn: Replayed) -> list[str]:
    said = {"customer: ": turn.customer, "staff:    ": turn.staff, "assistant:": turn.response}
    return [f"  {speaker} {' '.join(study.scrubber.mask(text).split())}" for speaker, text in said.items()]


def _table(study: Study, table: TableSchema) -> Iterator[str]:
    index = study.reader.catalog.tables[table.name]
    chats = study.chats("train")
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
        yield "  No bookings were found."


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
    runs = [(run, count) for run, count in runs if study.personal.isdisjoint(run.lower().split())]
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


def _replayed(study: Study, assistant: Assistant) -> Iterator[str]:
    for transcript in study.transcripts["dev"][:2]:
        conversation = assistant.conversation()
        yield from ("", "Its answers to a held-out customer:")
        for _, text in transcript.messages[::2]:
            if any(map(str.isalnum, text[:200])):
                yield f"  customer:  {study.scrubber.mask(text)}"
                yield f"  assistant: {study.scrubber.mask(conversation.say(text[:200]).response)}"
