"""The experiment of Lai et al. 2019, section 6: a tracker trained with simulated dialogues beside the real ones."""

import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from graphtalk.kb import KnowledgeBase, Table
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Dialogue, Goal, Options, Simulator
from graphtalk.simulator.progress import Progress
from graphtalk_model.evaluation.tracking import tracker, woz
from graphtalk_model.evaluation.tracking.woz import SLOTS, Label, Ontology, Turn

SIMULATED = 300
"""As in the paper."""
_TABLE = "restaurant"
_COLUMNS = {slot: slot.replace(" ", "") for slot in (*SLOTS, "phone", "address", "postcode")}
_SLOTS = {column: slot for slot, column in _COLUMNS.items()}


def measure(
    data: Path, folder: Path, *, share: float, simulator: Bundle | None, split: str, seed: int
) -> dict[str, float]:
    """Train on `share` of WoZ 2.0's training dialogues, and on those of `simulator` if there is one."""
    ontology, real = woz.ontology(data), woz.dialogues(data, "train")
    training = random.Random(seed).sample(real, max(1, round(share * len(real))))
    if simulator:
        training += simulate(Simulator(simulator, Device("cpu")), ontology, SIMULATED, seed)
    model = tracker.train(ontology, training, woz.dialogues(data, "dev"), folder, seed)
    weights = sum(weight.numel() for weight in model.parameters())
    return tracker.evaluate(model, woz.dialogues(data, split)) | {"parameters": weights}


def simulate(simulator: Simulator, ontology: Ontology, count: int, seed: int) -> list[woz.Dialogue]:
    """Restaurant searches with no booking, labelled by the simulator's own state. It reads no dialogue of WoZ's."""
    chance = random.Random(seed)
    goals = []
    for _ in range(count):
        inform = chance.sample([_COLUMNS[slot] for slot in SLOTS], chance.randint(1, len(SLOTS)))
        request = chance.sample([column for column in _SLOTS if column not in inform], chance.randint(1, 3))
        goals.append([Goal(_TABLE, dict.fromkeys(inform), tuple(request))])
    dialogues = simulator.simulate(goals, simulator.catalog(_town(ontology)), Options(temperature=0.9), seed=seed)
    return [list(_turns(simulator, dialogue)) for dialogue in dialogues]


def _town(ontology: Ontology) -> KnowledgeBase:
    """A restaurant for every combination of values, so that any goal can be met."""
    rows = [
        dict(zip(_SLOTS, (*values, f"01632 {at:06}", f"{at} High Street", f"ZZ{at}"), strict=True))
        | {"name": f"Table {at}"}
        for at, values in enumerate(product(*(ontology.values[slot] for slot in SLOTS)), 1)
    ]
    return KnowledgeBase({_TABLE: Table(["name", *_SLOTS], rows)})


def _turns(simulator: Simulator, dialogue: Dialogue) -> Iterator[Turn]:
    progress, system, earlier = Progress(simulator.language.reader), "", dict[str, str]()
    for at, message in enumerate(dialogue.messages):
        progress = progress.after(at % 2, tuple(message.delexicalized.split()))
        if message.state is not None:
            state = message.state.get(_TABLE, {})
            said = {slot for kind, slot in progress.acts if kind == "say"} | (state.keys() - earlier.keys())
            informs = {_SLOTS[column]: value for column, value in state.items() if column in said & _SLOTS.keys()}
            requests = frozenset(_SLOTS[slot] for kind, slot in progress.acts if kind == "ask" and slot in _SLOTS)
            yield Turn(system, message.content, Label(informs, requests))
            earlier = state
        system = message.content
