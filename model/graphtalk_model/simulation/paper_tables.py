"""Scores dialogue and response generation on MultiWOZ, as Tables 1, 3, 4, 7 and 8 of Lai et al. 2019 do."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from tqdm import tqdm

from graphtalk.simulator import Options, Simulator
from graphtalk.simulator.goals import encode
from graphtalk.simulator.rollouts import Rollout, converse
from graphtalk.simulator.vocabulary import Tokens
from graphtalk_model.simulation import metrics
from graphtalk_model.simulation.corpus import Dialogue
from graphtalk_model.simulation.paper_text import paper_text

MAX_MESSAGES = Options.max_messages
CANDIDATES = 8
BATCH = 200
Figures = dict[str, float]
Texts = dict[str, list[str]]
"""By dialogue, its messages in the paper's tokens."""
# By task, its tables and the messages that each scores.
_SCORED = {
    "dialogue": {"dialogue": slice(1, None)},
    "selection": {"selection": slice(1, None)},
    "response": {"agent_response": slice(1, None, 2), "user_response": slice(2, None, 2), "response": slice(1, None)},
}


def paper_tables(
    simulator: Simulator, dialogues: Sequence[Dialogue], corpus: Texts, tasks: Sequence[str], seed: int
) -> tuple[dict[str, Figures], dict[str, Texts]]:
    """The figures, and by task what was generated. The first message is given, and so is never scored.

    The model reads only what the paper's does: each goal's domain, slots and booking.
    """
    references = [corpus[dialogue.id][:MAX_MESSAGES] for dialogue in dialogues]
    tables, texts = {}, {}
    for task in (task for task in _SCORED if task in tasks):
        if task == "response":
            generated = [
                said for batch in _batches(dialogues, BATCH, "Responses") for said in _respond(simulator, batch)
            ]
        else:
            generated = _generate(simulator, dialogues, seed if task == "selection" else None)
        texts[task] = {
            dialogue.id: [paper_text(tokens, dialogue.labelled) for tokens in said]
            for dialogue, said in zip(dialogues, generated, strict=True)
        }
        for name, part in _SCORED[task].items():
            tables[name] = metrics.score(
                [said[part] for said in texts[task].values()], [said[part] for said in references]
            )
        if task != "response":
            tables[task]["dialogue_length"] = fmean(map(len, generated))
    return tables, texts


def _batches(dialogues: Sequence[Dialogue], size: int, title: str) -> "tqdm[Sequence[Dialogue]]":
    batches = [dialogues[at : at + size] for at in range(0, len(dialogues), size)]
    return tqdm(batches, title, unit="batch", leave=False, disable=None)


def _generate(simulator: Simulator, dialogues: Sequence[Dialogue], seed: int | None) -> list[list[Tokens]]:
    """Greedily, or with a seed, the best of several samples."""
    candidates, temperature = (1, 0.0) if seed is None else (CANDIDATES, Options.temperature)
    chosen: list[list[Tokens]] = []
    for batch in _batches(dialogues, BATCH // candidates, "Dialogues"):
        groups = [
            [
                Rollout(
                    encode(dialogue.features(observed=False), simulator.spec.features),
                    np.random.default_rng([seed or 0, number, candidate]),
                    messages=dialogue.messages[:1],
                )
                for candidate in range(candidates)
            ]
            for number, dialogue in enumerate(batch, len(chosen))
        ]
        converse(simulator.network, [rollout for group in groups for rollout in group], MAX_MESSAGES, temperature)
        for dialogue, group in zip(batch, groups, strict=True):
            best = max(group, key=lambda r: simulator.critic.merit(dialogue.labelled, r.messages, finished=r.finished))
            chosen.append(best.messages)
    return chosen


def _respond(simulator: Simulator, dialogues: Sequence[Dialogue]) -> list[list[Tokens]]:
    """Each message as the model would say it, greedily, after the corpus's earlier ones."""
    network, unused = simulator.network, np.random.default_rng(0)
    said = [dialogue.messages[:1] for dialogue in dialogues]
    turn = network.start([encode(d.features(observed=False), simulator.spec.features) for d in dialogues])
    live = list(range(len(dialogues)))
    for position in range(1, min(MAX_MESSAGES, max(len(dialogue.messages) for dialogue in dialogues))):
        rows = [row for row, at in enumerate(live) if position < len(dialogues[at].messages)]
        live = [live[row] for row in rows]
        turn = network.listen(position % 2, turn.take(rows), [dialogues[at].messages[position - 1] for at in live])
        for at, tokens in zip(live, network.speak(position % 2, turn, 0, [unused] * len(live)), strict=True):
            said[at].append(tokens)
    return said
