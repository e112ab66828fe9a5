"""`graphtalk evaluate` for a simulator: the paper's tables, and how well it follows sampled goals."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import msgspec

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, load_kb
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk.simulator import Options, Simulator
from graphtalk.simulator.sampling import GoalSampler
from graphtalk.testing.sandbox import Sandbox
from graphtalk_model.corpora.named import data_folder
from graphtalk_model.evaluation.simulator.truth import FactChecker, labels_read

TASKS = ("dialogue", "response", "selection", "goals")
SAMPLED_GOALS = 200
_LEFT_OVER = re.compile(r"\[\S+\]|<\w+>| -(s|ly)\b")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--task",
        action="append",
        choices=TASKS,
        help="for a simulator, what to score; may be repeated (default: all on multiwoz, or else goals)",
    )


def run(bundle: Bundle, args: Namespace) -> dict[str, Any]:
    simulator = Simulator(bundle, choose_device(args.device, [bundle]))
    tasks = args.task or (TASKS if args.corpus == "multiwoz" else ["goals"])
    results: dict[str, Any] = {"parameters": bundle.manifest.training["parameters"]}
    if set(tasks) - {"goals"}:
        results |= _on_multiwoz(simulator, tasks, args)
    if "goals" in tasks:
        results["goals"] = follow_goals(simulator, load_kb(args.kb) if args.kb else simulator.kb(), args.seed)
    return results


def _on_multiwoz(simulator: Simulator, tasks: Sequence[str], args: Namespace) -> dict[str, dict[str, float]]:
    # Imported here because they need the `train` extra, and the rest of the command does not.
    from graphtalk_model.evaluation.simulator.paper_tables import paper_tables
    from graphtalk_model.evaluation.simulator.paper_text import read_references
    from graphtalk_model.training.g_duha.multiwoz import open_multiwoz

    if args.corpus != "multiwoz":
        raise InputError("The paper's metrics need --corpus multiwoz. For any other simulator, use --task goals.")
    references = read_references(data_folder(args.data))
    corpus = open_multiwoz(data_folder(args.data))
    tables, texts = paper_tables(simulator, corpus.dialogues(args.split), references, corpus.kb, tasks, args.seed)
    if args.predictions:
        args.predictions.write_bytes(msgspec.json.encode(texts) + b"\n")
    return tables


def follow_goals(simulator: Simulator, kb: KnowledgeBase, seed: int) -> dict[str, float]:
    """What `graphtalk simulate` writes on goals that it samples, as shares of the dialogues."""
    catalog = simulator.catalog(kb)
    sampler, checker, desk = GoalSampler(simulator.spec, catalog), FactChecker(catalog), Sandbox.open(kb=kb)
    goals = [sampler.sample(seed, number) for number in range(SAMPLED_GOALS)]
    dialogues = simulator.simulate(goals, catalog, Options(), seed=seed)
    rows, labels = [], []
    for number, dialogue in enumerate(dialogues):
        grounded = simulator.task(goals[number], catalog, seed, number).goals
        doubts = list(checker.errors(dialogue, grounded))
        read = list(labels_read(dialogue, grounded, desk))
        labels += [agreed for _, agreed in read]
        for doubt in [*doubts, *(f"desk reads otherwise: {label}" for label, agreed in read if not agreed)]:
            print(f"{dialogue.id}: {doubt}", file=sys.stderr)
        rows.append(
            {
                "finished": dialogue.ended == "finished",
                "coverage": dialogue.coverage,
                "fully_covered": dialogue.coverage == 1,
                "with_errors": bool(dialogue.errors),
                "wrong_by_the_judge": bool(doubts),
                "placeholder_left": any(_LEFT_OVER.search(message.content) for message in dialogue.messages),
            }
        )
    figures = {name: 100 * fmean(row[name] for row in rows) for name in rows[0]}
    figures["labels_that_desk_reads_alike"] = 100 * fmean(labels or [1])
    utterances = [message.delexicalized for dialogue in dialogues for message in dialogue.messages]
    figures["du"] = 100 * len(set(utterances)) / len(utterances)
    figures["dialogue_length"] = fmean(len(dialogue.messages) for dialogue in dialogues)
    return figures
