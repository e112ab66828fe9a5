"""Puts a synthetic user's constraints and booking details into words."""

import random
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from graphtalk.kb import Row
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.symbols import Symbol
from graphtalk.seq2seq.values import canonical, day_links, links_of, resolve
from graphtalk.text import english
from graphtalk.text.tokens import squash
from graphtalk_model.corpora.wording import TableWording, expand
from graphtalk_model.training.lessons import phrases

_NUMBER_WORDS = {str(value): word for word, value in english.NUMBERS.items()}
_SYLLABLES = ("zor", "bel", "qua", "min", "tro", "vek", "lash", "dun", "pry", "gal", "osk", "wim")
_NAME_WORDS = (
    "Blue",
    "Golden",
    "Silver",
    "Dragon",
    "Garden",
    "Palace",
    "Oak",
    "Harbor",
    "Star",
    "Lion",
    "Rose",
    "Mill",
)


class Wish(NamedTuple):
    edit: Symbol
    said: str
    """The value alone."""
    phrase: str
    """As it follows a noun."""


class Wisher:
    """The wishes of one turn about one table."""

    def __init__(
        self, state: TurnState, table: TableSchema, wordings: dict[str, TableWording], rng: random.Random
    ) -> None:
        self.state = state
        self.table = table
        self.wording = wordings[table.name]
        self._wordings = wordings
        self._rng = rng

    def row(self, keeping: Sequence[str] = ()) -> Row:
        """A row to wish for: usually one that meets what is already wanted of the columns in `keeping`."""
        index = self.state.catalog.tables.get(self.table.name)
        if not index:
            return {}
        topic = self.state.memory.topics.get(self.table.name)
        found = index.find(tuple(c for c in topic.conditions if c[0] in keeping) if topic else ())
        is_lucky = len(found) and self._rng.random() < 0.85
        return index.rows[self._rng.choice(found)] if is_lucky else self._rng.choice(index.rows)

    def wish(self, column: Column, row: Row) -> Wish | None:
        rng, wording = self._rng, self.wording.columns[column.name]
        if wording.same and rng.random() < 0.3 and (carried := self._carried(column)):
            return carried
        if column.kind == "flag":
            op = rng.choices(("yes", "no"), (12, 1))[0]
            name = expand(wording.names, rng).removeprefix("a " if op == "no" else "")
            if wording.affirmed and rng.random() < 0.85:
                return Wish(
                    Symbol(op, column.name), name, expand(wording.affirmed if op == "yes" else wording.denied, rng)
                )
            pattern = expand(phrases.FLAG_WITH if op == "yes" else phrases.FLAG_WITHOUT, rng)
            return Wish(Symbol(op, column.name), name, pattern.replace("$", name))
        found = self._value(column, row)
        if found is None:
            return None
        value, said = found
        op, patterns = "is", wording.after
        if column.searched and (column.kind == "time" or (wording.at_least and rng.random() < 0.15)):
            # The limit that has more wordings is the one that people usually give.
            weights = len(wording.at_least) ** 4, len(wording.at_most) ** 4
            op, patterns = rng.choices((("min", wording.at_least), ("max", wording.at_most)), weights)[0]
        return Wish(Symbol(op, column.name, value), said, expand(patterns, rng).replace("$", said))

    def wishes(self, columns: Sequence[Column], row: Row) -> list[Wish]:
        """One for each column, except that of two times only one is given."""
        times = [column for column in columns if column.kind == "time"]
        unsaid = (
            self._rng.sample(times, len(times) - 1)
            if times and (not times[0].searched or self._rng.random() < 0.93)
            else []
        )
        found = [wish for column in columns if column not in unsaid and (wish := self.wish(column, row))]
        places = [wish.edit.value for wish in found if self._kind(wish) in ("place", "text")]
        return found if len(set(places)) == len(places) else found[:1]

    def noun_phrase(self, wishes: Sequence[Wish], *, noun: str | None = None) -> tuple[str, list[Symbol]]:
        """ "a cheap Thai restaurant in the north", and the edits that it makes."""
        rng, before = self._rng, []
        after: list[str] = []
        edits = [wish.edit for wish in wishes]
        for wish in rng.sample(wishes, len(wishes)) if rng.random() < 0.4 else wishes:
            wording = self.wording.columns[wish.edit.name]
            is_plain = wish.edit.kind in ("is", "yes") and wish.said
            if is_plain and wording.is_noun and noun is None:
                noun = wish.said
                if squash(noun) == squash(self.table.name):
                    edits[edits.index(wish.edit)] = wish.edit._replace(kind="like")
            elif is_plain and wording.before and rng.random() < (0.7 if wording.before[0] or wording.affirmed else 0.1):
                before.append(expand([pattern for pattern in wording.before if pattern], rng).replace("$", wish.said))
            else:
                joiner = rng.choice(("", "", "", "and ", ", ")) if after else ""
                is_second_flag = after and wish.edit.kind == "yes" and edits[0].kind != "no" and "with " in after[-1]
                is_second_flag = is_second_flag and not after[-1].endswith(("stars", "rating")) and rng.random() < 0.7
                after.append(f"and {wish.said}" if is_second_flag else joiner + wish.phrase)
        if noun is None:
            noun, liked = self._noun(edits)
            edits += liked
        words = " ".join(
            [*reversed(before), *(["nice" if rng.random() < 0.5 else "good"] * (rng.random() < 0.06)), noun]
        )
        if rng.random() < 0.1:
            words = f"{rng.choice(('any', 'some', ''))} {words if ' to ' in words else english.plural(words)}"
        elif rng.random() < 0.9:
            words = f"{english.article(words.lower())} {words}"
        return " ".join([words, *after]), edits

    def sentence(self, wish: Wish, frames: Sequence[str] = phrases.ADD) -> str:
        """A whole sentence that gives one wish."""
        rng, wording = self._rng, self.wording.columns[wish.edit.name]
        if wish.edit.kind == "yes" and wording.affirmed and rng.random() < 0.8:
            is_whole = wording.wishes and rng.random() < 0.4
            return expand(wording.wishes, rng) if is_whole else expand(frames, rng).replace("$", wish.phrase)
        if wish.edit.kind == "yes":
            return expand(phrases.FLAG_WANTED, rng).replace("$", wish.said)
        usual = "is" if not (wording.at_least and self._kind(wish) == "time") else self._usual_limit(wish)
        if wish.said and wish.edit.kind == usual and wording.wishes and frames is phrases.ADD and rng.random() < 0.5:
            return expand(wording.wishes, rng).replace("$", wish.said)
        is_clear = self._kind(wish) in ("text", "weekday", "date")
        is_bare = (
            wish.said and wish.edit.kind == "is" and is_clear and self._is_only_of_its_type(wish) and rng.random() < 0.6
        )
        article = f"{english.article(wish.said.lower())} " if wording.is_noun and rng.random() < 0.7 else ""
        return expand(frames, rng).replace("$", article + wish.said if is_bare else wish.phrase)

    def tells_the_table(self, wish: Wish) -> bool:
        """Whether the value alone shows which table is meant, as a cuisine does and an area does not."""
        column, schema = self._column(wish), self.state.catalog.schema
        link_type = self.table.link_type(column)
        rivals = (t for t in schema.tables for c in t.columns if t is not self.table and t.link_type(c) == link_type)
        is_known = wish.edit.value in schema.known_values.get(link_type, ()) and wish.edit.value != self.table.name
        return column.kind == "text" and is_known and not any(rivals)

    def unheard_name(self) -> str:
        rng = self._rng
        made_up = "".join(rng.sample(_SYLLABLES, rng.randint(2, 3))).title()
        return " ".join(rng.choice(([made_up], [made_up, rng.choice(_NAME_WORDS)], rng.sample(_NAME_WORDS, 2))))

    def _usual_limit(self, wish: Wish) -> str:
        wording = self.wording.columns[wish.edit.name]
        if not self._column(wish).searched:
            return "is"
        return "min" if len(wording.at_least) >= len(wording.at_most) else "max"

    def _column(self, wish: Wish) -> Column:
        return self.table.slot(wish.edit.name) or Column(wish.edit.name)

    def _kind(self, wish: Wish) -> str:
        return self._column(wish).kind

    def _is_only_of_its_type(self, wish: Wish) -> bool:
        table = self.table
        link_type = table.link_type(self._column(wish))
        return sum(table.link_type(column) == link_type for column in table.columns + table.details) == 1

    def _noun(self, edits: Sequence[Symbol]) -> tuple[str, list[Symbol]]:
        """A table's own name may also be a value of it, as "hotel" is. Said loosely, that is only a preference."""
        table, edited = self.table, {edit.name for edit in edits}
        for column in table.columns:
            known = self.state.catalog.schema.known_values.get(table.link_type(column), ())
            if table.name in known and column.name not in edited and self._rng.random() < 0.6:
                return table.name, [Symbol("like", column.name, table.name)]
        is_telling = any(self.wording.columns[name].before and not self._is_shared(name) for name in edited)
        if is_telling and self._rng.random() < 0.3:
            return self._rng.choice(("place", "place", "spot")), []
        return expand(self.wording.nouns, self._rng), []

    def _is_shared(self, name: str) -> bool:
        return sum(table.slot(name) is not None for table in self.state.catalog.schema.tables) > 1

    def _value(self, column: Column, row: Row) -> tuple[str, str] | None:
        """A value, and how it is said."""
        rng, wording, state = self._rng, self.wording.columns[column.name], self.state
        if column.kind == "time":
            return self._time(column)
        if column.kind in ("weekday", "date"):
            ahead = rng.randrange(7)
            day = day_links(state.today + timedelta(ahead))
            said = {0: "today", 1: "tomorrow"}.get(ahead, day["weekday"]) if rng.random() < 0.6 else day["weekday"]
            if rng.random() < 0.08:
                later = state.today + timedelta(ahead + 7)
                day, month = day_links(later), english.MONTHS[later.month - 1]
                said = rng.choice((f"{later.day} {month}", f"{month} {later.day}", f"the {later.day}th of {month}"))
            return day[column.kind], said
        if column.kind == "number":
            value = canonical(column, row.get(column.name, "")) if column.searched else str(rng.randint(1, 9))
            return (value, _NUMBER_WORDS.get(value, value) if rng.random() < 0.4 else value) if value else None
        if wording.strangers and rng.random() < (0.15 if column.kind == "place" else 0.05):
            said = rng.choice(wording.strangers) if rng.random() < 0.7 else self.unheard_name().split()[0]
            return said.removeprefix("the ").removeprefix("my "), said
        if column.kind == "place":
            return self._place()
        known = state.catalog.schema.known_values.get(self.table.link_type(column), ())
        value = rng.choice(known) if known and (column.name not in row or rng.random() < 0.07) else row.get(column.name)
        if value is None:
            return None
        synonyms = [wording for group in english.SYNONYMS if value in group for wording in group]
        return value, rng.choice(synonyms) if synonyms and rng.random() < 0.3 else value

    def _time(self, column: Column) -> tuple[str, str] | None:
        rng = self._rng
        hour, minute = rng.randint(max(6, column.earliest_hour), 22), rng.choice((0, 0, 0, 15, 30, 30, 45))
        short = f"{(hour - 1) % 12 + 1}" + (f":{minute:02}" if minute else "")
        half = "am" if hour < 12 else "pm"
        said = rng.choice((f"{hour:02}:{minute:02}", f"{short} {half}", f"{short}{half}", short, short))
        links = self.state.catalog.linker.link(said)[0].links
        value = resolve(column, "time", links, self.state.today)
        return (value, said) if value else None

    def _place(self) -> tuple[str, str] | None:
        rng, state = self._rng, self.state
        tables = [index for index in state.catalog.tables.values() if not any(c.needed for c in index.schema.columns)]
        held = [(index, topic.focus) for index in tables if (topic := state.memory.topics.get(index.schema.name))]
        named = [(index, focus.cells) for index, focus in held if focus]
        if named and rng.random() < 0.75:
            index, row = rng.choice(named)
            if rng.random() < 0.75:
                return row[
                    index.schema.key or ""
                ], f"{rng.choice(('the', 'the', 'my'))} {self.mention(index.schema, row)}"
        elif tables:
            index = rng.choice(tables)
            row = rng.choice(index.rows)
        else:
            return None
        return row[index.schema.key or ""], row[index.schema.key or ""]

    def mention(self, table: TableSchema, row: Row) -> str:
        """What a row that is in hand is called without its name: "hotel", "museum"."""
        columns = self._wordings[table.name].columns
        nouns = [row[name] for name, wording in columns.items() if wording.is_noun and name in row]
        return self._rng.choice([table.label, *nouns])

    def _carried(self, column: Column) -> Wish | None:
        """The value that another table has in hand."""
        rng, state, link_type = self._rng, self.state, self.table.link_type(column)
        found = []
        for name, topic in state.memory.topics.items():
            other = state.catalog.schema.table(name)
            if other is None or other is self.table:
                continue
            cells = topic.focus.cells if topic.focus else {}
            held = {slot: value for slot, op, value in topic.conditions if op == "is"} | cells
            for source in other.columns + other.details:
                value = topic.details.get(source.name) or (held.get(source.name) if source.searched else None)
                is_alike = source.name == column.name or {source.kind, column.kind} == {"date", "weekday"}
                if column.kind == "time":
                    is_alike = source.kind == "time" and source in other.details and bool(other.key)
                links = links_of(other.link_type(source), value) if value and is_alike else {}
                if resolved := resolve(column, link_type, links, state.today) if links else None:
                    found.append((resolved, self.mention(other, cells)))
        if not found:
            return None
        value, noun = rng.choice(found)
        pattern = expand(self.wording.columns[column.name].same, rng)
        if "@" not in pattern and len({value for value, _ in found}) > 1:
            return None
        return Wish(Symbol("is", column.name, value), "", pattern.replace("@", noun))
