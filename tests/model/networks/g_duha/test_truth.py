from msgspec.structs import replace

from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Options, Simulator
from graphtalk_model.evaluation.simulator.truth import FactChecker


def test_the_judge_passes_a_simulated_dialogue_and_fails_it_with_another_rows_phone():
    simulator = Simulator(Bundle.open("town-sim"), Device("cpu"))
    town = simulator.catalog()
    goals = simulator.check(
        [{"domain": "hotel", "inform": {"name": "Larkspur Lodge"}, "request": ["phone"], "book": True}]
    )
    [dialogue], grounded = simulator.simulate([goals], town, Options(), seed=1), simulator.task(goals, town, 1, 0).goals
    swapped = [replace(each, content=each.content.replace("960490", "960220")) for each in dialogue.messages]
    assert list(FactChecker(town).errors(dialogue, grounded)) == []
    assert "960220" in next(FactChecker(town).errors(replace(dialogue, messages=swapped), grounded))
