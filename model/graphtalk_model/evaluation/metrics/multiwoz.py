"""Inform and Success on MultiWOZ, by the rules of the standard evaluator (Nekvinda and Dušek, 2021).

Its lists of single misspelt names are left out, so a state with one of those matches fewer venues here.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NotRequired, TypedDict

from graphtalk.errors import InputError
from graphtalk_model.evaluation.metrics.multiwoz_venues import DOMAINS, Venues, normalize_constraints

State = Mapping[str, Mapping[str, str]]

# A placeholder may carry a prefix: [phone], [value_phone] and [hotel_phone] are one.
_PLACEHOLDER = re.compile(r"\[(?:(value|attraction|hospital|hotel|police|restaurant|taxi|train)_)?(\w+)\]")
_SYNONYMS = {"ref": "reference", "id": "trainid", "train": "trainid"}
_REQUESTABLE = {"address", "phone", "postcode", "trainid"}


class Turn(TypedDict):
    response: str
    """Delexicalised: "[name] is at [address]"."""
    state: State
    """The constraints so far, by domain."""
    active_domains: NotRequired[Sequence[str]]
    """What the response is about. Unless every turn has it, it is estimated from the changes of state."""


@dataclass(frozen=True)
class Failure:
    domain: str
    informed: bool
    """The venue was right, and only something asked for was not given."""
    reason: str


@dataclass(frozen=True)
class Rates:
    """Percentages, not rounded."""

    inform: float
    success: float


@dataclass(frozen=True)
class Scores(Rates):
    domains: dict[str, Rates]
    """As in the standard evaluator, a domain's Success is 0 wherever any domain of the dialogue missed Inform."""
    failures: dict[str, list[Failure]]
    """By the id of each dialogue that did not succeed."""


class Scorer:
    def __init__(self, data: Mapping[str, Any], db_folder: str | Path) -> None:
        """`data` is the corpus's data.json, which holds the goals and says when a booking went through."""
        self._dialogues = {_key(name): dialogue for name, dialogue in data.items()}
        self._venues = Venues(Path(db_folder))

    def score(self, predictions: Mapping[str, Sequence[Turn]]) -> Scores:
        """`predictions` has a turn for each system message, by id: "sng0073" or "SNG0073.json"."""
        if not predictions:
            raise InputError("There are no dialogues to score. Check the split.")
        estimate = any("active_domains" not in turn for turns in predictions.values() for turn in turns)
        failures: dict[str, list[Failure]] = {}
        overall: list[tuple[bool, bool]] = []
        by_domain: dict[str, list[tuple[bool, bool]]] = {}
        for name, turns in predictions.items():
            outcomes = self._judge(name, turns, estimate)
            failed = [failure for failure in outcomes.values() if failure]
            informed = all(failure.informed for failure in failed)
            overall.append((informed, not failed))
            for domain, failure in outcomes.items():
                by_domain.setdefault(domain, []).append((not failure or failure.informed, informed and not failure))
            if failed:
                failures[name] = failed
        total = _rates(overall)
        domains = {domain: _rates(by_domain[domain]) for domain in sorted(by_domain)}
        return Scores(total.inform, total.success, domains, failures)

    def _judge(self, name: str, turns: Sequence[Turn], estimate: bool) -> dict[str, Failure | None]:
        if (dialogue := self._dialogues.get(_key(name))) is None:
            raise InputError(f'The corpus has no dialogue "{name}". Score against the data that was answered.')
        labels = [message["metadata"] for message in dialogue["log"][1::2]]
        if len(turns) > len(labels):
            raise InputError(f'"{name}" has {len(labels)} system messages, but {len(turns)} turns. Give one each.')
        active = list(_changed_domains(turns)) if estimate else [turn["active_domains"] for turn in turns]
        outcomes = {}
        for domain, goal in dialogue["goal"].items():
            if isinstance(goal, dict) and "info" in goal:
                on_topic = [(turns[at], labels[at]) for at, domains in enumerate(active) if domain in domains]
                outcomes[domain] = self._judge_domain(domain, goal, on_topic)
        return outcomes

    def _judge_domain(self, domain: str, goal: Mapping[str, Any], turns: Iterable[tuple[Turn, Any]]) -> Failure | None:
        wanted = _REQUESTABLE & {slot.lower() for slot in goal.get("reqt", ())}
        wanted |= {"reference"} if "book" in goal else set()
        given: set[str] = set()
        offered: set[str] = set()
        constraints: Mapping[str, str] | None = None
        for turn, labels in turns:
            said = _placeholders(turn["response"])
            # The corpus has no booking system, so a reference counts only once its wizard had one too.
            given |= said if labels[domain]["book"]["booked"] else said - {"reference"}
            if domain in DOMAINS and ("trainid" if domain == "train" else "name") in said:
                state = turn["state"].get(domain)
                fitting = set() if state is None else self._venues.find(domain, state)
                if not offered or not offered <= fitting:
                    offered, constraints = fitting, state or {}

        if domain in DOMAINS and "name" not in goal["info"]:
            if offered and not offered <= self._venues.find(domain, goal["info"]):
                return Failure(domain, False, f"offered for {constraints}, but the goal is {goal['info']}")
            if not offered and (domain != "train" or "trainid" in wanted):
                cause = "named no venue" if constraints is None else f"no venue fits {constraints}"
                return Failure(domain, False, f"{cause}, and the goal is {goal['info']}")
        return Failure(domain, True, f"did not give {', '.join(sorted(wanted - given))}") if wanted - given else None


def _key(name: str) -> str:
    return name.lower().removesuffix(".json")


def _placeholders(response: str) -> set[str]:
    return {
        _SYNONYMS.get(slot, slot)
        for prefix, slot in _PLACEHOLDER.findall(response.lower())
        if slot != "id" or prefix in ("", "value", "train")
    }


def _changed_domains(turns: Sequence[Turn]) -> Iterator[list[str]]:
    """A response is taken to be about the domain whose state changed last. Of two that changed, each gets a turn."""
    current: list[str] = []
    before: State = {}
    waiting: list[str] = []
    for turn in turns:
        state = {domain: normalize_constraints(slots) for domain, slots in turn["state"].items()}
        changed = [domain for domain, slots in state.items() if slots.items() - before.get(domain, {}).items()]
        if not changed:
            current = [domain for domain in waiting if domain in state and domain not in current][:1] or current
        elif not set(current) & set(changed):
            current = [max((len(state[domain]), -at, domain) for at, domain in enumerate(changed))[2]]
        before, waiting = state, changed
        yield current


def _rates(outcomes: Sequence[tuple[bool, bool]]) -> Rates:
    return Rates(*(100 * fmean(column) for column in zip(*outcomes, strict=True)))
