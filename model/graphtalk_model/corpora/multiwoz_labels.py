"""Labels each MultiWOZ user turn with its requests: which tables it is about, and what it asks of each."""

import re
from typing import Any

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.symbols import Request
from graphtalk.text.spelling import Lexicon
from graphtalk_model.corpora import multiwoz_cues as cues
from graphtalk_model.corpora.dialogue import Move, Turn
from graphtalk_model.corpora.multiwoz_edits import SENTENCE, Mentions, Reading
from graphtalk_model.corpora.multiwoz_files import Exchange, exchanges
from graphtalk_model.corpora.multiwoz_schema import column_name


class Labeller:
    def __init__(self, catalog: Catalog, lexicon: Lexicon) -> None:
        self._catalog = catalog
        self._mentions = Mentions(catalog, lexicon)

    def turns(self, dialogue: dict[str, Any]) -> list[Turn]:
        found = exchanges(dialogue)
        goal = {name: part for name, part in dialogue["goal"].items() if part and self._catalog.schema.table(name)}
        beliefs = [{(d, column_name(d, slot)): value for (d, slot), value in e.belief.items()} for e in found]
        turns: list[Turn] = []
        visited: list[str] = []
        for number, exchange in enumerate(found):
            before = beliefs[number - 1] if number else {}
            changed = {slot: value for slot, value in beliefs[number].items() if before.get(slot) != value}
            wizard = found[number - 1].wizard.lower() if number else ""
            reading = Reading(self._mentions, goal, changed, beliefs[number : number + 2], wizard)
            is_last = number == len(found) - 1
            turns.append(self._turn(exchange, found[number - 1] if number else None, reading, visited, is_last))
            visited += [request.table for request in turns[-1].requests]
            if turns[-1].move == "off-topic":
                break
        return turns

    def _turn(
        self, exchange: Exchange, previous: Exchange | None, reading: Reading, visited: list[str], is_last: bool
    ) -> Turn:
        text = exchange.user.lower()
        if cues.ELSEWHERE.search(text) and not cues.DOMAINS["taxi"].search(text) and "taxi" not in visited[-1:]:
            return Turn(exchange.user, move="off-topic")
        active = visited[-1] if visited else None
        domain = self._domain(text, reading, visited)
        parts = {domain: exchange.user} if domain else {}
        if domain and active and domain != active:
            sentences = SENTENCE.split(exchange.user)
            cut = next((at for at, s in enumerate(sentences) if self._signals(domain, s)), 0)
            parts = {active: " ".join(sentences[:cut]), domain: " ".join(sentences[cut:])}
        requests = []
        for name, part in parts.items():
            table = self._catalog.schema.table(name)
            assert table is not None
            edits = reading.edits(table, part, is_continuing=name == active)
            if name == active and name != domain:
                edits = [
                    edit for edit in edits if edit.kind in ("ask", "reserve") or table.slot(edit.name) in table.details
                ]
            if edits or (name != active and not cues.LEAVE.search(text)):
                requests.append(Request(name, tuple(edits)))
        move: Move = "unclear" if reading.is_doubtful else ""
        if not requests:
            move = _small_talk(text, is_last)
        booked = sum(map(len, exchange.booked.values())) > sum(map(len, previous.booked.values() if previous else ()))
        is_refused = not booked and re.search("sorry|unfortunately|unable|unsuccessful", exchange.wizard.lower())
        stands_alone = not reading.uses_context and len(text.split()) > 4
        return Turn(
            exchange.user, requests, exchange.wizard, None, move, "refused" if is_refused else "confirmed", stands_alone
        )

    def _signals(self, domain: str, sentence: str) -> bool:
        types = (link_type for unit in self._mentions.link(sentence) for link_type in unit.links)
        return bool(cues.DOMAINS[domain].search(sentence.lower())) or any(t.startswith(f"{domain}.") for t in types)

    def _domain(self, text: str, reading: Reading, visited: list[str]) -> str | None:
        active = visited[-1] if visited else None
        units = self._mentions.link(text)
        plain = text
        for unit in reversed(
            units
        ):  # a name such as "Pizza Hut Restaurant" says nothing of the domain in a taxi's turn
            if any(link_type.endswith(".name") for link_type in unit.links):
                plain = plain[: unit.start] + plain[unit.end :]
        said = [name for name, cue in cues.DOMAINS.items() if cue.search(plain)]
        named = [t.partition(".")[0] for unit in units for t in unit.links if t.endswith(".name")]
        changed = list(dict.fromkeys(name for name, _ in reading.changed if self._catalog.schema.table(name)))
        if "taxi" in said or (active == "taxi" and (changed == ["taxi"] or not [n for n in said if n not in visited])):
            return "taxi"
        fresh = [
            name
            for name in dict.fromkeys(said + named)
            if name not in visited and (name in reading.goal or name in changed)
        ]
        confirmed = [name for name in fresh if name in changed] or fresh
        if confirmed:
            reading.is_doubtful |= len(confirmed) > 1
            return confirmed[0]
        for name in changed:
            table = self._catalog.schema.table(name)
            if table and name != active and active not in changed and reading.gives_value(table, units):
                return name
        others = [name for name in dict.fromkeys(named + said) if name in visited]
        is_comparing = any(cue.search(text) for cue in cues.SAME.values())
        if others and active not in others and active not in changed and not is_comparing:
            return others[0]
        return active


def _small_talk(text: str, is_last: bool) -> Move:
    if "?" in text and not is_last:
        return "unclear"
    if is_last or cues.LEAVE.search(text):
        return "leave"
    if len(text.split()) > 12:
        return "unclear"
    return "decline" if cues.NO.match(text) else "thank" if cues.THANK.search(text) else "unclear"
