"""The experiments by name. papers.tsv has the papers' figures, in the order of each table's metrics."""

import csv
from collections.abc import Iterator
from pathlib import Path

from graphtalk_export.experiments.plan import Evaluation, Experiment, Figures, Recipe, Row, Tracking

_WITH_END = ("bleu_with_end", "rouge_1_with_end", "rouge_2_with_end", "rouge_l_with_end")
_RESPONSES, _TASKS = ("accuracy", *_WITH_END, "entity_f1"), ("match", "success", *_WITH_END)
_FOCUS = ("d1", "d2", "du", "precision", "recall", "f1")
_GENERATION, _ABLATION = ("bleu", "b1", "b2", "b3", *_FOCUS), ("bleu", "b1", *_FOCUS)
_TRACKING = ("joint_goal", "turn_request")
# By table: what it shows, its metrics, and the group of `graphtalk evaluate`'s figures that has them.
_TABLES: dict[str, tuple[str, tuple[str, ...], str | None]] = {
    "gcn-sea-1": ("English DSTC2", _RESPONSES, None),
    "gcn-sea-2": ("Code-mixed DSTC2", _RESPONSES, None),
    "gcn-sea-3": ("CamRest676", _TASKS, None),
    "gcn-sea-4": ("MultiWOZ", _TASKS, "authors_text"),
    "gcn-sea-5": ("Random graphs", _RESPONSES, None),
    "gcn-sea-6": ("Attention, RNNs and GCNs", _RESPONSES, None),
    "gcn-sea-7": ("Parts of the encoder", _RESPONSES, None),
    "g-duha-1": ("Dialogue generation", (*_GENERATION, "dialogue_length", "utterance_length"), "dialogue"),
    "g-duha-3": ("The agent's responses", (*_GENERATION, "utterance_length"), "agent_response"),
    "g-duha-4": ("The user's responses", (*_GENERATION, "utterance_length"), "user_response"),
    "g-duha-7": ("Ablations, on dialogue generation", _ABLATION, "dialogue"),
    "g-duha-8": ("Ablations, on response generation", _ABLATION, "response"),
    "g-duha-9": ("Augmenting a state tracker", _TRACKING, None),
}
# By the papers' names, a preset and its changes.
_ASSISTANTS = {
    "RNN+GCN-SeA": ("paper",),
    "RNN+GCN-SeA-400d": ("paper", "dim=400", "rnn_dim=400"),
    "RNN+GCN-SeA-100d": ("paper", "dim=100", "rnn_dim=100"),
    "GCN-SeA": ("paper-no-rnn",),
    "GCN-SeA+Random": ("paper-no-rnn", "settings.parser=random"),
    "RNN+CROSS-GCN-SeA": ("paper-cross",),
    "RNN-SeA": ("paper-no-gcn",),
    "GCN-Bahdanau": ("paper-no-rnn-bahdanau",),
    "RNN+GCN-Bahdanau": ("paper-bahdanau",),
    "Query": ("paper-query",),
    "Query + History": ("paper-query-history",),
    "Query + KB": ("paper-query-kb",),
    "Seq2seq": ("paper-seq2seq",),
    "HRED": ("paper-hred",),
}
_SIMULATORS = {
    **{label: label.lower().replace("+", "-") for label in ("G-DuHA", "LM+G", "LM+G-XL", "HRED", "HRED-XL")},
    **{f"No {part}": f"g-duha-no-{part.replace(' ', '-')}" for part in ("goal", "dual", "context attention")},
}
_DSTC2 = [f"dstc2-{language}" for language in ("en", "hi", "be", "gu", "ta")]
_GREEDILY = ("--task", "dialogue", "--task", "response")
_TOWN_SIM = Recipe("multiwoz", "g-duha-checklist", ("epochs=10",), takes_vectors=True, shipped="town-sim")


def experiments() -> dict[str, Experiment]:
    with Path(__file__).with_name("papers.tsv").open(encoding="utf-8", newline="") as file:
        lines = list(csv.DictReader(file, delimiter="\t"))
    tables = {
        name: Experiment(
            f"{'GCN-SeA' if 'sea' in name else 'G-DuHA'}, Table {name[-1]}: {about}",
            metrics,
            tuple(_paper_row(line, metrics, part) for line in lines if line["table"] == name),
        )
        for name, (about, metrics, part) in _TABLES.items()
    }
    published = [row for table in tables.values() for row in table.rows]
    ours = {
        "grounded": Experiment(
            "The default preset on every corpus, beside the best of each column in the GCN-SeA paper",
            ("accuracy", "match", "success", *_WITH_END, "bleu", "entity_f1"),
            tuple(_grounded([row for name in tables if "sea" in name for row in tables[name].rows])),
        ),
        "graphs": Experiment(
            "Do the graphs help? At a small budget", ("accuracy", "bleu", "entity_f1"), tuple(_graphs()), 3
        ),
        "augmentation": Experiment(
            "A state tracker with and without town-sim", _TRACKING, tuple(_augmentation(published)), 3
        ),
        "simulators": Experiment(
            "G-DuHA, its baselines and its ablations, at a small budget",
            ("bleu", "du", "f1"),
            tuple(_simulators(published)),
        ),
        "gcn-sea-hops": Experiment("GCN-SeA, Figure 3: the number of hops", _RESPONSES, tuple(_hops())),
    }
    return ours | tables


def _paper_row(line: dict[str, str], metrics: tuple[str, ...], part: str | None) -> Row:
    corpus, label = line["corpus"], line["model"]
    trial: Evaluation | Tracking | None
    if label == "Mem2Seq":
        trial = None
    elif line["table"].startswith("gcn-sea"):
        preset, *changes = _ASSISTANTS[label]
        trial = Evaluation(Recipe(corpus, preset, tuple(changes)), part=part)
    else:
        recipe = Recipe("multiwoz", _SIMULATORS[label], takes_vectors=True) if label in _SIMULATORS else None
        trial = Evaluation(recipe, _GREEDILY, part) if recipe and part else Tracking(1, recipe)
    return Row(corpus, label, trial, dict(zip(metrics, map(float, line["figures"].split()), strict=True)))


def _grounded(published: list[Row]) -> Iterator[Row]:
    def best(corpus: str) -> Figures:
        found = [row.paper for row in published if row.corpus == corpus]
        return {metric: max(figures[metric] for figures in found) for metric in found[0]}

    imitations = [Recipe(corpus, "grounded", shipped="dstc2" if corpus == "dstc2-en" else None) for corpus in _DSTC2]
    for recipe in (*imitations, Recipe("camrest676", "grounded", takes_vectors=True)):
        yield Row(recipe.corpus, "greedy", Evaluation(recipe))
        yield Row(recipe.corpus, "consensus", Evaluation(recipe, ("--consensus",)), best(recipe.corpus))
    town = Recipe("multiwoz", "grounded", ("epochs=4",), True, "town")
    for corpus in ("multiwoz-single", "multiwoz"):
        yield Row(corpus, "greedy", Evaluation(town, ("--corpus", corpus), "authors_text"), best(corpus))
    yield Row("babi5", "greedy", Evaluation(Recipe("babi5", "grounded")))
    unseen = Evaluation(Recipe("babi5", "grounded"), ("--split", "test-oov"))
    yield Row("babi5", "out of vocabulary", unseen, {"accuracy": 84.5})  # Mem2Seq's (Madotto et al. 2018)


def _graphs() -> Iterator[Row]:
    budget = ("dim=64", "rnn_dim=32", "epochs=2", "shuffles=1", "learning_rate=0.008", "dropout=0.05", "averaging=0")
    graphs = {"real graph": (), "random graph": ("settings.parser=random",), "no graph": ("settings.parser=edgeless",)}
    others = {"Bahdanau attention": ("attention=bahdanau",), "two hops": ("hops=2",)}
    # As in the paper's Table 5, where no RNN can make up for the graph.
    alone = {f"{label}, no RNN": (*changes, "rnn_layers=0") for label, changes in graphs.items()}
    for corpus, variants in (("dstc2-en", graphs | others | alone), ("dstc2-hi", graphs | alone)):
        for label, changes in variants.items():
            yield Row(corpus, label, Evaluation(Recipe(corpus, "grounded", (*budget, *changes))))


def _augmentation(published: list[Row]) -> Iterator[Row]:
    glad = {row.label: row.paper for row in published if row.corpus == "woz2"}
    yield Row("woz2", "all", Tracking(1, None), glad["No simulator"])
    yield Row("woz2", "all + simulated", Tracking(1, _TOWN_SIM), glad["G-DuHA"])
    yield Row("woz2", "a tenth", Tracking(0.1, None))
    yield Row("woz2", "a tenth + simulated", Tracking(0.1, _TOWN_SIM))


def _simulators(published: list[Row]) -> Iterator[Row]:
    """The XL sizes are in the paper's proportion to the others."""
    budget = ("epochs=1", "batch=12", "embedding=64", "learning_rate=0.008", "dropout=0", "scheduled_sampling=0")
    for part in ("dialogue", "response"):
        trials = [(row, row.trial) for row in published if isinstance(row.trial, Evaluation)]
        papers = {row.label: row.paper for row, trial in trials if trial.part == part}
        for label, preset in (_SIMULATORS | {"G-DuHA + checklist": _TOWN_SIM.preset}).items():
            hidden = {"lm-g-xl": 144, "hred-xl": 112}.get(preset, 64)
            trial = Evaluation(Recipe("multiwoz", preset, (*budget, f"hidden={hidden}")), _GREEDILY, part)
            yield Row("multiwoz", f"{label}, {part}", trial, papers.get(label, {}))


def _hops() -> Iterator[Row]:
    for corpus in _DSTC2:
        for hops in (1, 2, 3):
            changes = (f"hops={hops}",) * (hops > 1)
            yield Row(corpus, f"hops={hops}", Evaluation(Recipe(corpus, "paper-no-rnn", changes)))
