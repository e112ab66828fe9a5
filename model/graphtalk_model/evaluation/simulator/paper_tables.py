"""Scores dialogue and response generation on MultiWOZ, as Tables 1, 3, 4, 7 and 8 of Lai et al. 2019 do."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from tqdm import trange

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.simulator import Goal, Options, Simulator
from graphtalk.simulator.goals import encode
from graphtalk.simulator.grounding import ground
from graphtalk.simulator.lexicalizer import lexicalize
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.rollouts import Rollout, converse
from graphtalk.simulator.simulator import Opening, Task
from graphtalk.simulator.vocabulary import USER, Tokens
from graphtalk_model.evaluation.simulator import metrics
from graphtalk_model.evaluation.simulator.paper_text import paper_text
from graphtalk_model.training.g_duha.corpus import Dialogue

MAX_MESSAGES = Options.max_messages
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
    simulator: Simulator,
    dialogues: Sequence[Dialogue],
    corpus: Texts,
    kb: KnowledgeBase,
    tasks: Sequence[str],
    seed: int,
) -> tuple[dict[str, Figures], dict[str, Texts]]:
    """The figures, and by task what was generated. The first message is given, and so is not scored.

    In greedy decoding the model reads only what the paper's does: each goal's domain, slots and booking.
    """
    references = [corpus[dialogue.id][:MAX_MESSAGES] for dialogue in dialogues]
    tables, texts = {}, {}
    for task in (task for task in _SCORED if task in tasks):
        generated: list[list[Tokens]] = []
        for first in trange(0, len(dialogues), BATCH, desc=task, unit="batch", leave=False, disable=None):
            batch = dialogues[first : first + BATCH]
            if task == "selection":
                generated += _select(simulator, batch, simulator.catalog(kb), seed, first)
            else:
                generated += (_generate if task == "dialogue" else _respond)(simulator, batch)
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
            tables[task]["f1_with_opening"] = metrics.goal_focus(list(texts[task].values()), references)["f1"]
    return tables, texts


def _generate(simulator: Simulator, dialogues: Sequence[Dialogue]) -> list[list[Tokens]]:
    """Plain greedy decoding."""
    features, unused = simulator.spec.features, np.random.default_rng(0)
    rollouts = [Rollout(encode(d.features(observed=False), features), unused, None, d.messages[:1]) for d in dialogues]
    converse(simulator.network, rollouts, MAX_MESSAGES, 0)
    return [rollout.messages for rollout in rollouts]


def _select(
    simulator: Simulator, dialogues: Sequence[Dialogue], catalog: Catalog, seed: int, first: int
) -> list[list[Tokens]]:
    """Sampling and selection as in serving, with the corpus's own tables."""
    tasks = []
    for number, dialogue in enumerate(dialogues, first):
        generator = np.random.default_rng([seed, number])
        try:
            grounded = ground(dialogue.labelled, catalog, simulator.spec, generator)
        except InputError:  # a few goals have values that no row has
            goals = [
                Goal(goal.domain, dict.fromkeys(goal.inform), goal.request, goal.book) for goal in dialogue.labelled
            ]
            grounded = ground(goals, catalog, simulator.spec, generator)
        opening = dialogue.messages[0]
        tasks.append(
            Task(grounded, Opening(opening, lexicalize(USER, opening, grounded, Progress(simulator.language.reader))))
        )
    chosen = simulator.select(tasks, Options(), seed=seed, first=first)
    return [candidate.rollout.messages for candidate in chosen]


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
