import json

from graphtalk.cli import main
from graphtalk.kb import load_kb
from graphtalk_model.evaluation.simulator.live_user import LiveUsers
from tests.support import ROOT

GOALS = [{"domain": "restaurant", "inform": {"food": "Italian"}, "request": ["phone"]}]


def test_the_user_pursues_its_goal_and_then_leaves():
    user = LiveUsers("town-sim", load_kb(ROOT / "examples" / "town")).start(GOALS, seed=1)
    said = [user.say(None)]
    while said[-1] is not None:
        if "phone" in said[-1].requested:
            response = "The phone number is 01632 960237. Can I help you with anything else?"
        elif any("phone" in message.requested for message in said):
            response = "You are welcome. Have a great day!"
        else:
            response = "Olive & Ember is an Italian restaurant in the centre. Would you like more information?"
        said.append(user.say(response))
    assert said[-2].state == {"restaurant": {"food": "Italian"}}
    assert any("phone" in message.requested for message in said[:-1])
    assert len(said) <= 7


def test_the_user_picks_from_a_list_and_corrects_a_wrong_read_back():
    details = {"people": 4, "date": "Friday", "time": "19:00"}
    user = LiveUsers("town-sim", load_kb(ROOT / "examples" / "town")).start(
        [{"domain": "restaurant", "inform": details}], 1
    )
    user.say(None)
    line = user.say("I found 40 restaurants, including Chez Odile and Cardamom Court.")
    assert "Chez Odile" in line.content
    while len(line.state.get("restaurant", {})) < len(details):
        line = user.say("For how many people, on what day and at what time?")
    assert "4" in user.say("Shall I book Chez Odile for 6 people on Friday at 19:00?").content
    assert user.say("Shall I book Chez Odile for 4 people on Friday at 19:00?").content.startswith(("Yes", "Sure"))


def test_evaluate_lets_the_simulator_talk_to_an_assistant(capsys):
    assert main(["evaluate", "desk", "--interactive", "--user", "town-sim", "--goals", "12", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["goals"] == 12
    assert figures["success"] >= 90
