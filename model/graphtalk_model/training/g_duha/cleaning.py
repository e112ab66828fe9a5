"""Mends a dialogue's targets, so that the model does not learn to say what serving would cut."""

import re
from collections.abc import Collection, Sequence

from graphtalk.simulator.acts import MISPLACED, OTHER, UNTRACKED, Slot
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.vocabulary import USER, Tokens, placeholder

_HOME_TOWN = re.compile(r"\b(in|around) \[\?station\]")
_EXTRA = r"(?: free)?(?= (?:parking|internet|wifi))"
_REFUSALS = (
    (
        r"\b(?:it|the hotel) (?:also )?(?:should|must|needs to|has to|does n't (?:need|have) to)(?: also)?"
        rf" (?:have|include|offer){_EXTRA}",
        "i would prefer a place that does not have",
    ),
    (rf"(?:that|which) (?:has|includes|offers|does n't (?:need|have) to have){_EXTRA}", "that does not have"),
    (rf"with{_EXTRA}", "that does not have"),
    (rf"(?<=i )(?:do n't |do |also |will |would |'d |'ll )*(?:need|want|like){_EXTRA}", "would rather not have"),
)
_RIDE_ENDS = {"leaveAt": ("leaving", "at"), "arriveBy": ("arriving", "by")}


def clean(start: Progress, messages: Sequence[Tokens], unwanted: Collection[Slot], *, strict: bool) -> list[Tokens]:
    """A misplaced value gets its right slot, or its sentence is dropped. No message is left empty.

    `strict` also drops the sentences that carry no slot and are not understood, and words the `unwanted` yes/no slots
    as refusals: a crowd worker's "I don't need parking" does not say what its label does. Nor does "a taxi at 9".
    """
    cleaned, progress = [], start
    for at, message in enumerate(messages):
        role, kept = at % 2, list[str]()
        if strict:
            message = tuple(_HOME_TOWN.sub(r"\1 town", " ".join(message)).split())
        for sentence, (table, acts) in progress.read(role, message):
            if MISPLACED in acts:
                sentence = _with_right_time(progress, role, sentence, table or "")
            elif strict and acts & {OTHER, UNTRACKED} and not any(act.slot for act in acts):
                sentence = ()
            elif strict and role == USER and any(act.slot and (table, act.slot) in unwanted for act in acts):
                sentence = _as_refusal(progress, sentence, table or "", unwanted)
            kept += _with_clear_times(progress, sentence) if strict and role == USER else sentence
        cleaned.append(tuple(kept) or message)
        progress = progress.after(role, cleaned[-1])
    return cleaned


def _as_refusal(progress: Progress, sentence: Tokens, name: str, unwanted: Collection[Slot]) -> Tokens:
    """The sentence reworded to refuse only `unwanted` slots, where one of the rewordings does that."""
    for pattern, refusal in _REFUSALS:
        reworded = tuple(re.sub(pattern, refusal, " ".join(sentence), count=1).split())
        acts = progress.reader.read(USER, reworded, name, False).acts
        refused = [(name, slot) in unwanted for kind, slot in acts if kind == "without"]
        if refused and all(refused) and UNTRACKED not in acts:
            return reworded
    return sentence


def _with_right_time(progress: Progress, role: int, sentence: Tokens, name: str) -> Tokens:
    """ "Get there by [train.leaveAt]" with the table's other time, or nothing if that is not the fault."""
    table = progress.reader.tables[name]
    times = [placeholder(name, slot.name) for slot in table.columns + table.details if slot.kind == "time"]
    swapped = tuple(dict(zip(times, reversed(times), strict=True)).get(token, token) for token in sentence)
    return () if MISPLACED in progress.reader.read(role, swapped, name, False).acts else swapped


def _with_clear_times(progress: Progress, sentence: Tokens) -> Tokens:
    """ "A taxi at [taxi.leaveAt]" as "a taxi leaving at [taxi.leaveAt]"."""
    for at in reversed(progress.reader.vague_times(sentence)):
        if at and sentence[at - 1] in ("at", "by", "for", "before", "around"):
            sentence = (*sentence[: at - 1], *_RIDE_ENDS[progress.reader.slots[sentence[at]][1]], *sentence[at:])
    return sentence
