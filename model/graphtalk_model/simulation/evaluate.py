"""`graphtalk evaluate` for a simulator: the paper's tables, and how well it follows sampled goals."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from tqdm import tqdm

from graphtalk.bundle import Bundle
from graphtalk.catalog import Catalog
from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk.runtime import choose_device
from graphtalk.simulator import Options, Simulator
from graphtalk.simulator.goals import encode
from graphtalk.simulator.rollouts import Rollout, converse
from graphtalk.simulator.sampling import GoalSampler
from graphtalk.simulator.vocabulary import Tokens
from graphtalk_model.corpora.named import data_folder
from graphtalk_model.simulation import metrics
from graphtalk_model.simulation.corpus import Dialogue
from graphtalk_model.simulation.multiwoz import MultiWoz
from graphtalk_model.simulation.objective import MAX_MESSAGES
from graphtalk_model.simulation.paper_text import paper_text, read_references

TASKS = ("dialogue", "response", "selection", "goals")
CANDIDATES = 8
BATCH = 200
SAMPLED_GOALS = 200
_LEFT_OVER = re.compile(r"\[\S+\]|<\w+>| -(s|ly)\b")
Figures = dict[str, float]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--task",
        action="append",
        choices=TASKS,
        help="for a simulator, what to score; may be repeated (default: all, or without --corpus, goals)",
    )


def run(bundle: Bundle, args: Namespace) -> dict[str, Any]:
    simulator = Simulator(bundle, choose_device(args.device))
    tasks = args.task or (TASKS if args.corpus else ["goals"])
    results: dict[str, Any] = {"parameters": bundle.manifest.training["parameters"]}
    if set(tasks) - {"goals"}:
        if args.corpus != "multiwoz":
            raise InputError("The paper's metrics need --corpus multiwoz. For any other simulator, use --task goals.")
        references = read_references(data_folder(args.data))
        dialogues = MultiWoz(data_folder(args.data)).dialogues(args.split)
        results |= paper_tables(simulator, dialogues, references, tasks, args.seed)
    if "goals" in tasks:
        results["goals"] = follow_goals(simulator, simulator.catalog(load_kb(args.kb) if args.kb else None), args.seed)
    return results


def follow_goals(simulator: Simulator, catalog: Catalog, seed: int) -> Figures:
    """What `graphtalk simulate` writes on goals that it samples, as shares of the dialogues."""
    sampler = GoalSampler(simulator.spec, catalog)
    goals = [sampler.sample(seed, number) for number in range(SAMPLED_GOALS)]
    rows = []
    dialogues = simulator.simulate(goals, catalog, Options(), seed=seed)
    for dialogue in dialogues:
        messages = [tuple(message.delexicalized.split()) for message in dialogue.messages]
        merit = simulator.critic.merit(dialogue.goals, messages, finished=dialogue.ended == "finished")
        rows.append(
            {
                "finished_on_topic": merit.finished and merit.on_topic,
                "finished": merit.finished,
                "on_topic": merit.on_topic,
                "coverage": merit.coverage,
                "fully_covered": merit.coverage == 1,
                "loop_or_role_swap": merit.soundness < 0,
                "placeholder_left": any(_LEFT_OVER.search(message.content) for message in dialogue.messages),
            }
        )
    figures = {name: 100 * fmean(row[name] for row in rows) for name in rows[0]}
    figures["du"] = metrics.diversity([[message.delexicalized for message in d.messages] for d in dialogues])["du"]
    figures["dialogue_length"] = fmean(len(dialogue.messages) for dialogue in dialogues)
    return {name: round(figure, 2) for name, figure in figures.items()}


def paper_tables(
    simulator: Simulator, dialogues: Sequence[Dialogue], texts: dict[str, list[str]], tasks: Sequence[str], seed: int
) -> dict[str, Figures]:
    """The model reads only what the paper's does: each goal's domain, slots and booking. The first message is given."""
    references = [texts[dialogue.id][:MAX_MESSAGES] for dialogue in dialogues]

    def score(generated: list[list[Tokens]], part: slice) -> Figures:
        written = [
            [paper_text(tokens, d.labelled) for tokens in said] for d, said in zip(dialogues, generated, strict=True)
        ]
        figures = metrics.score([said[part] for said in written], [said[part] for said in references])
        return {name: round(figure, 2) for name, figure in figures.items()}

    tables = {}
    for task in ("dialogue", "selection"):
        if task in tasks:
            generated = _generate(simulator, dialogues, None if task == "dialogue" else seed)
            tables[task] = score(generated, slice(1, None)) | {"dialogue_length": round(fmean(map(len, generated)), 2)}
    if "response" in tasks:
        responses = [said for batch in _batches(dialogues, BATCH, "Responses") for said in _respond(simulator, batch)]
        parts = {"agent_response": slice(1, None, 2), "user_response": slice(2, None, 2), "response": slice(1, None)}
        tables |= {name: score(responses, part) for name, part in parts.items()}
    return tables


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
