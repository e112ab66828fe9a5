"""What a synthetic user can do about one table, each move giving its words and the edits that they mean."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from graphtalk.seq2seq.memory import Topic
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.state import REFERENCE, TurnState
from graphtalk.seq2seq.symbols import Symbol
from graphtalk_model.corpora.wording import TableWording, expand
from graphtalk_model.training.lessons import phrases
from graphtalk_model.training.lessons.speaker import Speech
from graphtalk_model.training.lessons.wishes import Wish, Wisher

_RESERVE = Symbol("reserve")


class Said(NamedTuple):
    table: str
    text: str
    edits: Sequence[Symbol]


class Moves:
    """A move gives None where the state does not allow it."""

    def __init__(
        self, state: TurnState, table: TableSchema, wordings: dict[str, TableWording], rng: random.Random
    ) -> None:
        self._table = table
        self._topic = state.memory.topics.get(table.name, Topic())
        self._wisher = Wisher(state, table, wordings, rng)
        self._wording = wordings[table.name]
        self._searched = [column for column in table.columns if column.searched]
        self._rng = rng

    def pick(self, last: Speech) -> Callable[[], Said | None]:
        has_row, is_empty = self._topic.focus is not None, self._topic.matches == 0
        weights: list[tuple[Callable[[], Said | None], float]] = [
            (lambda: self.answer(last), 14 * (last.question == "slots") + 4 * bool(last.slots)),
            (lambda: self.agree(last), {"book": 3, "more": 2, "retry": 6}.get(last.question, 0)),
            (lambda: self.shrug(last), 1.5 * bool(last.slots)),
            (self.add, 2.5 * (not is_empty)),
            (self.change, 1.5 + 4 * is_empty),
            (self.drop, 0.7 + 3 * is_empty),
            (self.another, 1.5 * has_row),
            (self.ask, 4 if has_row or not self._table.key else 0.4),
            (self.book, 3 if has_row else 0.2 * bool(self._table.key)),
            (self.amend, 3 * bool(self._topic.details)),
            (self.by_name, 0.5),
            (self.open, 0.5),
            (lambda: self._said(phrases.SUGGEST, Symbol("suggest")) if self._table.key else None, 0.3),
        ]
        return self._rng.choices([move for move, _ in weights], [weight for _, weight in weights])[0]

    def open(self) -> Said | None:
        rng, table = self._rng, self._table
        if table.key and rng.random() < 0.15:
            return self.by_name()
        if self._wording.openings and rng.random() < 0.06:
            return self._said(self._wording.openings)
        columns = self._searched if table.key else list(table.details)
        share = rng.choice((0.3, 0.5, 0.7, 1.0))
        wishes = self._wisher.wishes(
            [c for c in columns if rng.random() < share + 0.2 * bool(c.needed)], self._wisher.row()
        )
        telling = [wish for wish in wishes if self._wisher.tells_the_table(wish)]
        if telling and rng.random() < 0.15:
            others = (wish.phrase for wish in wishes if wish is not telling[0])
            return Said(table.name, " ".join([self._wisher.sentence(telling[0]), *others]), [w.edit for w in wishes])
        later = [wishes.pop(rng.randrange(len(wishes)))] if wishes and rng.random() < 0.2 else []
        phrase, edits = self._wisher.noun_phrase(wishes)
        edits = [edit for edit in edits if not any(edit.name == wish.edit.name for wish in later)]
        is_booking = bool(table.details) and rng.random() < 0.12
        if table.key and table.details and rng.random() < (0.6 if is_booking else 0.07):
            details = self._details(rng.choice((0.5, 1)))
            phrase, edits = f"{phrase} {' '.join(w.phrase for w in details)}", edits + [w.edit for w in details]
        text = self._fill(phrases.BOOK_NEW if is_booking else phrases.SEEK, phrase)
        places = [wish for wish in wishes if table.key and (table.slot(wish.edit.name) or Column("")).shares]
        if len(places) == 2 and all(wish.said for wish in places) and rng.random() < 0.25 and self._is_journey(places):
            rest = " ".join(wish.phrase for wish in wishes if wish not in places)
            start = rng.choice(("", "from", "i need to get from", "how do i get from", f"{self._wording.nouns[0]}"))
            text, edits, is_booking = (
                f"{start} {places[0].said} to {places[1].said} {rest}",
                [w.edit for w in wishes],
                False,
            )
        text = ". ".join([text, *map(self._wisher.sentence, later)])
        edits += [wish.edit for wish in later] + [_RESERVE] * (is_booking and bool(table.key))
        return self._maybe_asking(Said(table.name, text, edits), 0.12)

    def by_name(self) -> Said | None:
        rng, table = self._rng, self._table
        name = self._wisher.row().get(table.key or "")
        if not (name and table.key):
            return None
        is_unheard = rng.random() < 0.12
        name = self._wisher.unheard_name() if is_unheard else name
        edit, draw = Symbol("is", table.key, name), rng.random()
        if is_unheard or draw < 0.15:
            noun = rng.choice((table.label, expand(self._wording.nouns, rng)))
            said = self._fill(phrases.SEEK, f"{rng.choice(('a', 'the'))} {noun} {self._fill(phrases.CALLED, name)}")
            return self._maybe_asking(Said(table.name, said, [edit]), 0.2)
        if draw < 0.55:
            asked = self.ask(name)
            return asked._replace(edits=[edit, *asked.edits]) if asked and name in asked.text else None
        if draw < 0.72 and table.details:
            details = self._details(rng.choice((0, 0.6, 1, 1)))
            text = self._fill(phrases.BOOK_NAMED, expand(self._wording.bookings, rng)).replace("@", name)
            text = " ".join([text, *(wish.phrase for wish in details)])
            return Said(table.name, text, [edit, _RESERVE, *(wish.edit for wish in details)])
        return self._maybe_asking(Said(table.name, self._fill(phrases.BY_NAME, name), [edit]), 0.25)

    def come_back(self) -> Said | None:
        """To a table that was left, by saying which."""
        if not self._topic.focus:
            return None
        subject = f"the {self._wisher.mention(self._table, self._topic.focus.cells)}"
        if self._table.details and self._rng.random() < 0.3:
            details = self._details(self._rng.choice((0, 1, 1)))
            text = " ".join([self._fill(phrases.BOOK_NEW, subject), *(wish.phrase for wish in details)])
            return Said(self._table.name, text, [_RESERVE, *(wish.edit for wish in details)])
        asked = self.ask(subject)
        return asked if asked and subject in asked.text else None

    def add(self) -> Said | None:
        columns = [column for column in self._searched if column.name not in self._topic.wants]
        chosen = self._rng.sample(columns, min(len(columns), self._rng.choice((1, 1, 1, 2, 2, 3))))
        said = self._giving(self._wisher.wishes(chosen, self._wisher.row(list(self._topic.wants))), phrases.ADD)
        return self._maybe_asking(self._maybe_dropping(said, 0.12), 0.1)

    def change(self) -> Said | None:
        rng, wants = self._rng, self._topic.wants
        columns = [column for column in self._searched if column.name in wants and column.kind != "flag"]
        chosen = rng.sample(columns, min(len(columns), rng.choice((1, 1, 1, 2))))
        kept = [name for name in wants if all(name != column.name for column in chosen)]
        wishes = self._wisher.wishes(chosen, self._wisher.row(kept))
        old = wants[wishes[0].edit.name].get("is") if wishes else None
        if old and len(wishes) == 1 and wishes[0].edit.value != old and wishes[0].said and rng.random() < 0.2:
            new = wishes[0].said if chosen[0].kind == "text" and not chosen[0].needed else wishes[0].phrase
            return Said(self._table.name, self._fill(phrases.REPLACE, new).replace("@", old), [wishes[0].edit])
        return self._maybe_asking(self._maybe_dropping(self._giving(wishes, phrases.CHANGE), 0.1), 0.08)

    def drop(self, avoiding: Sequence[str] = ()) -> Said | None:
        rng = self._rng
        columns = [column for column in self._searched if not column.needed and column.name not in avoiding]
        wanted = [column for column in columns if column.name in self._topic.wants]
        if not columns:
            return None
        column = rng.choice(wanted if wanted and rng.random() < 0.75 else columns)
        wording = self._wording.columns[column.name]
        name, edits = expand(wording.names, rng), [Symbol("any", column.name)]
        if wording.indifference and rng.random() < 0.4:
            times = [c for c in columns if c.kind == "time"]
            is_any_time = times and column is times[0]
            edits = [Symbol("any", c.name) for c in times] if is_any_time else edits
            return Said(self._table.name, expand(wording.indifference, rng), edits)
        if column.kind == "flag":
            return Said(self._table.name, self._fill((*phrases.FLAG_NEEDLESS, *phrases.INDIFFERENT[1:3]), name), edits)
        other = rng.choice(columns)
        if other is not column and other.kind != "flag" and rng.random() < 0.15:
            name += f" {rng.choice(('or', 'and'))} {expand(self._wording.columns[other.name].names, rng)}"
            edits.append(Symbol("any", other.name))
        return Said(self._table.name, self._fill(phrases.INDIFFERENT, name), edits)

    def another(self) -> Said | None:
        text = expand(phrases.ANOTHER, self._rng).replace("@", self._table.label)
        said = Said(self._table.name, text, [Symbol("another")])
        wishes = self._wisher.wishes([self._rng.choice(self._searched)], self._wisher.row())
        if wishes and self._rng.random() < 0.12:
            said = Said(said.table, f"{text} {wishes[0].phrase}", [*said.edits, wishes[0].edit])
        return self._maybe_asking(said, 0.08)

    def ask(self, subject: str = "", avoiding: Sequence[str] = ()) -> Said | None:
        rng, table = self._rng, self._table
        if not subject and table.key and rng.random() < 0.03:
            return self._said(phrases.TELL_MORE, *self._all_details())
        if not subject and self._topic.booking and rng.random() < 0.15:
            return Said(table.name, self._fill(phrases.ASK, expand(phrases.REFERENCE, rng)), [Symbol("ask", REFERENCE)])
        columns = [column for column in table.columns if column.name not in avoiding]
        weights = [
            0.3 if c.name in (table.key, table.rank_by) or c.needed else 1 if c.searched and c.kind == "text" else 2.5
            for c in columns
        ]
        asked = list(dict.fromkeys(rng.choices(columns, weights, k=rng.choice((1, 1, 1, 1, 2, 2, 3, 4)))))
        focus = self._topic.focus.cells if self._topic.focus else {}
        it = subject or f"the {self._wisher.mention(table, focus)}"
        flags = [column for column in asked if column.kind == "flag"]
        alone = [c for c in asked if c not in flags and self._wording.columns[c.name].questions and rng.random() < 0.4]
        alone += [c for c in flags if self._wording.columns[c.name].affirmed and rng.random() < 0.75]
        flags = [column for column in flags if column not in alone]
        listed = [self._name(column) for column in asked if column not in flags + alone]
        parts = [self._question(column, focus) for column in alone]
        if listed:
            names = (
                f"{', '.join(listed[:-1])} {rng.choice(('and', 'and', 'and the', ',', '&'))} {listed[-1]}"
                if listed[1:]
                else listed[0]
            )
            parts.append(self._fill(phrases.ASK_OF if subject or rng.random() < 0.1 else phrases.ASK, names))
        if flags:
            parts.append(self._fill(phrases.FLAG_QUESTION, rng.choice((" and ", " or ")).join(map(self._name, flags))))
        rng.shuffle(parts)
        if subject and not any("@" in part for part in parts):
            return None
        text = rng.choice(("? ", "? and ", " and ", ", and ", "? also ")).join(parts).replace("@", it)
        return Said(table.name, text, [Symbol("ask", column.name) for column in asked])

    def book(self) -> Said | None:
        rng, table = self._rng, self._table
        if not table.details:
            return None
        details = self._details(rng.choice((0, 0.5, 1, 1, 1)))
        lead = rng.choice(("", "", "", f"{expand(phrases.YES, rng)}, ", f"{expand(phrases.APPROVE, rng)}. "))
        text = " ".join(
            [lead + self._fill(phrases.BOOK, expand(self._wording.bookings, rng)), *(w.phrase for w in details)]
        )
        edits = [_RESERVE, *(wish.edit for wish in details)]
        if details and rng.random() < 0.15:
            text = f"{rng.choice(('book', 'reserve', 'i need', 'get me'))} {self._wisher.sentence(details[0], ('$',))}"
            text, edits = (
                (text, [_RESERVE, details[0].edit])
                if text.startswith(("book", "reserve"))
                else (text, [details[0].edit])
            )
        if rng.random() < 0.08:
            text += f". {self._fill(phrases.ASK, expand(phrases.REFERENCE, rng))}"
            edits.append(Symbol("ask", REFERENCE))
        return self._maybe_asking(Said(table.name, text, edits), 0.08)

    def amend(self) -> Said | None:
        if self._topic.booking and self._topic.booking.status != "confirmed" and self._rng.random() < 0.15:
            return self._said(phrases.RETRY, _RESERVE)
        columns = self._rng.sample(self._table.details, min(len(self._table.details), self._rng.choice((1, 1, 2))))
        return self._giving(self._wisher.wishes(columns, {}), phrases.CHANGE)

    def answer(self, last: Speech) -> Said | None:
        rng = self._rng
        asked = [column for name in last.slots if (column := self._table.slot(name))]
        share = rng.choice((0.4, 1, 1)) if last.question == "slots" else 0.4
        chosen = [column for column in asked if rng.random() < share]
        wishes = self._wisher.wishes(chosen, self._wisher.row(list(self._topic.wants)))
        if wishes and all(wish.said for wish in wishes) and rng.random() < 0.35:
            # Bare values answer the questions in the order in which they were put.
            kinds = [column.kind for column in asked]
            first = {kind: asked[kinds.index(kind)].name for kind in kinds}
            is_clear = all(
                first[column.kind] == column.name or (column.kind == "text" and not column.needed) for column in chosen
            )
            is_usual = all(wish.edit.kind in ("is", "min") for wish in wishes)
            if is_usual and (is_clear or len(wishes) == len(asked)):
                text = rng.choice((", ", " ", ", ")).join(wish.said for wish in wishes)
                return Said(self._table.name, text, [wish.edit for wish in wishes])
        return self._maybe_asking(self._giving(wishes, ("$", "$", "(it's|that's|make it|it will be|just|) $")), 0.05)

    def agree(self, last: Speech) -> Said | None:
        if last.question == "more":
            return self._said(phrases.YES, *self._all_details())
        details = self._details(self._rng.choice((0, 0, 1))) if last.question == "book" else []
        text = (
            expand((*phrases.YES, *phrases.APPROVE), self._rng)
            + ", " * bool(details)
            + " ".join(w.phrase for w in details)
        )
        return Said(self._table.name, text, [_RESERVE, *(wish.edit for wish in details)])

    def shrug(self, last: Speech) -> Said | None:
        asked = [column for column in self._searched if column.name in last.slots and not column.needed]
        if not asked:
            return None
        edits = [Symbol("any", c.name) for c in asked] if last.question == "slots" else [Symbol("suggest")]
        return self._said(phrases.NO_PREFERENCE, *edits)

    def _giving(self, wishes: Sequence[Wish], frames: Sequence[str]) -> Said | None:
        if not wishes:
            return None
        rng, edits = self._rng, [wish.edit for wish in wishes]
        if len(wishes) > 1 and rng.random() < 0.6:
            text = self._fill(frames, rng.choice((" ", " ", ", ", " and ")).join(wish.phrase for wish in wishes))
        elif (
            frames in (phrases.ADD, phrases.CHANGE)
            and self._table.slot(edits[0].name) in self._searched
            and rng.random() < 0.15
        ):
            phrase, edits = self._wisher.noun_phrase(wishes, noun=rng.choice((None, "one", "place")))
            text = self._fill(phrases.SEEK if frames is phrases.ADD else frames, phrase)
        else:
            said = [self._wisher.sentence(wish, rng.choice((frames, frames, phrases.ADD))) for wish in wishes]
            text = rng.choice((". ", " and ", ", ")).join(said)
        return Said(self._table.name, text, edits)

    def _details(self, share: float) -> list[Wish]:
        columns = [column for column in self._table.details if self._rng.random() < share]
        return self._wisher.wishes(self._rng.sample(columns, len(columns)) if self._rng.random() < 0.5 else columns, {})

    def _all_details(self) -> list[Symbol]:
        table = self._table
        return [
            Symbol("ask", c.name) for c in table.columns if not c.searched and c.name not in (table.key, table.rank_by)
        ]

    def _is_journey(self, wishes: Sequence[Wish]) -> bool:
        return len({self._table.link_type(self._table.slot(wish.edit.name) or Column("")) for wish in wishes}) == 1

    def _maybe_asking(self, said: Said | None, chance: float) -> Said | None:
        more = self.ask(avoiding=[edit.name for edit in said.edits]) if said and self._rng.random() < chance else None
        return self._joined(said, more)

    def _maybe_dropping(self, said: Said | None, chance: float) -> Said | None:
        more = self.drop([edit.name for edit in said.edits]) if said and self._rng.random() < chance else None
        return self._joined(more, said) if more and self._rng.random() < 0.5 else self._joined(said, more)

    def _joined(self, first: Said | None, second: Said | None) -> Said | None:
        if not (first and second) or {edit[:2] for edit in first.edits} & {edit[:2] for edit in second.edits}:
            return first
        text = first.text + self._rng.choice((". ", ". ", ", ", " and ", ", but ")) + second.text
        return Said(first.table, text, [*first.edits, *second.edits])

    def _question(self, column: Column, row: dict[str, str]) -> str:
        wish = (
            self._wisher.wish(column, self._wisher.row()) if column.searched and column.kind == "text" and row else None
        )
        if wish and wish.said and not column.needed and self._rng.random() < 0.25:
            wording = self._wording.columns[column.name]
            value = (
                f"a {wish.said}"
                if wording.is_noun
                else wish.said
                if wording.before[:1] == ("$",)
                else wording.after[0].replace("$", wish.said)
            )
            return f"is {self._rng.choice(('it', 'it', 'that', 'that one'))} {value}"
        return expand(self._wording.columns[column.name].questions, self._rng)

    def _name(self, column: Column) -> str:
        return expand(self._wording.columns[column.name].names, self._rng)

    def _fill(self, patterns: Sequence[str], value: str) -> str:
        return expand(patterns, self._rng).replace("$", value)

    def _said(self, patterns: Sequence[str], *edits: Symbol) -> Said:
        return Said(self._table.name, expand(patterns, self._rng), edits)
