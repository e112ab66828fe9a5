"""DSTC2 by the paper's protocol: each response is predicted from the true history and the recorded results."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from graphtalk.catalog import Catalog
from graphtalk.grammar import Progress
from graphtalk.kb import load_kb
from graphtalk.linking import Linker
from graphtalk.rendering import as_transcribed
from graphtalk.responder import Responder
from graphtalk_model.corpora import dstc2
from graphtalk_model.metrics.responses import kb_entities, score_responses
from graphtalk_model.teaching.imitation import Imitation
from graphtalk_model.teaching.lesson import Lesson

_SIDE_BY_SIDE = 32


def evaluate(
    responder: Responder, data: Path, language: str, split: str, *, grounded: bool
) -> tuple[dict[str, float], list[str]]:
    """The scores, and one predicted response a line."""
    corpus = dstc2.corpus(data, language)
    catalog = Catalog(responder.schema, corpus.kb)
    teacher = Imitation(catalog, responder.settings, responder.lexicon)
    spellings = _spellings(catalog, dstc2.responses(dstc2.split_file(data, language, "train")))
    dialogues = corpus.read(split)
    predictions = []
    for start in range(0, len(dialogues), _SIDE_BY_SIDE):
        lessons = [teacher.lessons(dialogue) for dialogue in dialogues[start : start + _SIDE_BY_SIDE]]
        predictions += [_line(found, spellings) for each in _predict(responder, lessons, grounded) for found in each]
    references = dstc2.responses(dstc2.split_file(data, language, split))
    return score_responses(predictions, references, kb_entities(load_kb(dstc2.kb_file(data)))), predictions


def _predict(responder: Responder, dialogues: list[Iterator[Lesson]], grounded: bool) -> list[list[Progress | None]]:
    found: list[list[Progress | None]] = [[] for _ in dialogues]
    while due := {row: lesson for row, lessons in enumerate(dialogues) if (lesson := next(lessons, None))}:
        scenes = [lesson.view.scene for lesson in due.values()]
        for row, search in zip(due, responder.write(scenes, defaultdict(float), grounded=grounded), strict=True):
            found[row].append(search.found.progress if search.found else None)
    return found


def _spellings(catalog: Catalog, responses: list[str]) -> dict[str, str]:
    """The corpus joins the words of some values with "_" and not of others. Follow the training split."""
    linker = Linker(catalog.schema, catalog.tables, every_column=True)
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for response, times in Counter(responses).items():
        for unit in linker.link(response) if not response.startswith(dstc2.CALL) else ():
            for value in unit.links.values():
                seen[value][response[unit.start : unit.end]] += times
    return {value: spellings.most_common(1)[0][0] for value, spellings in seen.items()}


def _line(progress: Progress | None, spellings: dict[str, str]) -> str:
    if progress is None:
        return ""
    if progress.table:
        given = {edit.name: edit.value.replace(" ", "_") for edit in progress.edits}
        return " ".join([dstc2.CALL, *(given.get(name, free) for name, free in dstc2.ARGUMENTS.items())])
    return " ".join(
        piece if isinstance(piece, str) else spellings.get(piece.text, piece.text.replace(" ", "_"))
        for piece in as_transcribed(progress.pieces)
    )
