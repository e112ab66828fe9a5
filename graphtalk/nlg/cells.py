"""Says a row's name and its cells."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from graphtalk.dialogue.room import CODE, CURRENCIES, is_price
from graphtalk.kb.cell_values import split_items
from graphtalk.kb.hours import read_days
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Column, Kind, TableSchema
from graphtalk.nlg import labels
from graphtalk.nlg.flags import flag_predicate
from graphtalk.nlg.labels import Form, form_of
from graphtalk.nlg.templates import Wording
from graphtalk.nlg.text import Phrase, Text, Value, capitalize, concat, join, plain

_BARE_NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?")
_DURATIONS = frozenset(("s", "min", "h", "days", "weeks", "months", "years", "day", "week", "month", "year"))
_EVENT_NOUNS = {"depart": "departure", "leave": "departure", "arrive": "arrival", "open": "opening", "close": "closing"}
_EXTENTS = frozenset(("size", "area", "capacity", "screen", "population", "volume", "storage"))


def be(column: Column) -> str:
    """The verb after `noun(column)`."""
    return "are" if labels.is_plural(noun(column)) else "is"


def noun(column: Column) -> str:
    """The label, where a noun is needed even if it is none."""
    match form_of(column):
        case Form.VERB if labels.past_event(column):
            return column.label if " " in column.label else f"date {column.label}"
        case Form.VERB if column.kind in (Kind.TIME, Kind.DATE):
            verb = labels.for_several(labels.verb_phrase(column).split()[0])
            return _EVENT_NOUNS.get(verb, verb) + f" {column.kind}"
        case Form.VERB | Form.PARTICIPLE | Form.OTHER:
            return f"“{column.label}” {'date' if column.kind is Kind.DATE else 'entry'}"
        case Form.COUNT:
            return f"number of {labels.counted(column.label, one=False)}"
        case _:
            return column.label


def with_unit(column: Column, number: Value) -> Text:
    """Adds the header's unit to a bare number, unless the label says it."""
    unit = column.unit
    if not unit or labels.says_unit(column) or not _BARE_NUMBER.fullmatch(number.text):
        return (number,)
    if not CURRENCIES.isdisjoint(unit):
        return concat(unit, number)
    return concat(number, unit if unit in '%"' else f" {unit}")


def count_verb(column: Column, schema: TableSchema) -> str:
    """What has a time or a day, or is booked, "lasts" 8 weeks. A phone plan "has" 300 minutes."""
    is_event = schema.bookable or any(other.kind in (Kind.TIME, Kind.DATE) for other in schema.columns)
    return "lasts" if is_event and labels.is_period(column) else "has"


def _preposition(column: Column, cell: str) -> str:
    """What joins a verb to the cell: starts "at" 10:00, meets "on" Tuesday."""
    if column.kind is Kind.HOURS:
        return "on" if read_days(cell.lower().split()[0].strip(",")) and not cell.lower().startswith("daily") else ""
    return {Kind.TIME: "at", Kind.DATE: "on"}.get(column.kind, "")


class CellWriter:
    def __init__(self, index: TableIndex, wording: Wording) -> None:
        self.index, self.schema, self.wording = index, index.schema, wording

    def column(self, name: str) -> Column:
        return self.index.columns[name].column

    def value(self, row: int, name: str) -> Text:
        cell = Value(self.index.rows[row][name], "kb", self.schema.name, name, row)
        return with_unit(self.column(name), cell)

    def name(self, row: int, bare: bool = False) -> Text:
        """A name that is only a number or a code gets a noun before it: "train WM6405"."""
        text, cells, key = self.index.name(row), self.index.rows[row], self.schema.key or ""
        column = key if key in cells else next(iter(cells), None)
        name = Value(text, "kb", self.schema.name, column, row)
        if column and not bare and (_BARE_NUMBER.fullmatch(text) or CODE.fullmatch(text)):
            label = self.column(column).label
            is_id = re.search(r"(?i)\b(id|code|number|reference|name|model|title)\b", label)
            return concat(self.schema.label if is_id else label, " ", name)
        return (name,)

    def names(self, rows: Sequence[int], beside: Sequence[str] = (), last: str = "and") -> Text:
        return self.wording.series((self.name_with(row, beside) for row in rows), last)

    def name_with(self, row: int, columns: Sequence[str]) -> Text:
        """ "Dolcebrio (£9.95)"."""
        cells = [self.brief(row, name, alone=len(columns) == 1) for name in columns if name in self.index.rows[row]]
        return self.wording.phrase("aside", row=self.name(row), cells=join(cells, ", ")) if cells else self.name(row)

    def brief(self, row: int, name: str, alone: bool = False) -> Text:
        """A cell in few words: "£5", "2 beds", "starts at 10:00", "rating 4.5"."""
        column, value = self.column(name), self.value(row, name)
        if predicate := self.predicate(row, name):
            verb, rest = predicate
            return rest if verb == "is" or form_of(column) is Form.COUNT else join([verb, rest])
        bare = _BARE_NUMBER.fullmatch(self.index.rows[row][name]) and not column.unit
        if (alone and not bare) or (is_price(column) and column.label == "price"):
            return value
        return join([column.label, value])

    def predicate(self, row: int, name: str) -> tuple[str, Text] | None:
        """A verb and what follows it, for a cell that is not told as "the price is £5"."""
        column, value, cell = self.column(name), self.value(row, name), self.index.rows[row][name]
        relation = labels.relation(column, self.schema.label)
        match form_of(column):
            case Form.FLAG if (holds := self.index.flag(row, name)) is not None:
                verb, rest = flag_predicate(column, holds)
                return verb, concat(rest)
            case Form.COUNT if _BARE_NUMBER.fullmatch(cell):
                return count_verb(column, self.schema), join([value, labels.counted(column.label, one=cell == "1")])
            case Form.COUNT if cell.lower() == "studio":
                return "is", join(["a", value])
            case Form.VERB:
                verb, _, rest = labels.verb_phrase(column).partition(" ")
                return verb, join([rest, "" if rest not in ("", "off") else _preposition(column, cell), value])
            case Form.PARTICIPLE if column.label == "starring":
                return "stars", value
            case Form.PARTICIPLE:
                return "is", join([column.label, "" if " " in column.label else _preposition(column, cell), value])
            case _ if relation in ("from", "to") and labels.is_journey(self.schema):
                return "leaves" if relation == "from" else "goes", join([relation or "", value])
            case _ if labels.is_quality(column, cell):
                return "is", value
            case _ if labels.names_kind(column, cell, self.schema.label, self.index.values(name)):
                return "is", join([labels.with_article(cell).split()[0], value])
            case _ if relation in ("in", "at", "from") and column.kind is Kind.TEXT:
                return "is", join([relation or "", labels.place_article(relation or "", cell), value])
            case _:
                return None

    def _series(self, predicates: Iterable[tuple[str, Text]], first: Text = ()) -> Text:
        """ "Has 2 beds and a garden, and is furnished": a verb is said once."""
        by_verb: dict[tuple[str, str], list[Text]] = {}
        for verb, rest in predicates:
            alone = verb != "has" and plain(rest).startswith("not ")
            by_verb.setdefault((verb, plain(rest) if alone else ""), []).append(rest)
        for rests in by_verb.values():  # "No parking and a pool" could deny both.
            rests.sort(key=lambda rest: plain(rest).startswith("no "))
        parts = [join([verb, self.wording.series(rests)]) for (verb, _), rests in by_verb.items()]
        nested = len(parts) > 1 and any(len(rests) > 1 for rests in by_verb.values())
        return self.wording.series([first, *parts], "and_also" if nested or first else "and")

    def facts(self, row: int, columns: Sequence[str], named: bool = False, description: Text = ()) -> Text:
        """Sentences that tell the cells, the first without its capital.

        `named`: the row has just been named. `description` is what the row is, and is said first: "a flat in Soho".
        """
        phrase = self.wording.phrase
        filled = [name for name in columns if name in self.index.rows[row]]
        predicates = {name: predicate for name in filled if (predicate := self.predicate(row, name))}
        nouns = [self.column(name) for name in filled if name not in predicates]
        sentences, named = [], named or bool(description)
        if description:
            whole = self._series(predicates.values(), description)
            sentences.append(phrase("describe", row=self.name(row, bare=True), description=whole))
        elif predicates:
            told = self._series(predicates.values())
            sentences.append(phrase("tell_predicates", row=self.name(row), predicates=told))
        if len(nouns) == 1 and not (named or predicates):
            column = nouns[0]
            simple = labels.PREPOSITIONS.isdisjoint(column.label.split())
            inherent = column.kind is Kind.QUANTITY and simple and not is_price(column)
            fields = self._fields(row, column)
            sentences.append(phrase("tell_of" if inherent else "tell_for", row=self.name(row), **fields))
        elif nouns:
            cells = self.wording.series(phrase("cell", **self._fields(row, column)) for column in nouns)
            further = named or predicates
            sentences.append(phrase("tell_further" if further else "tell_cells", row=self.name(row), cells=cells))
        return join([*sentences[:1], *map(capitalize, sentences[1:])])

    def _fields(self, row: int, column: Column) -> dict[str, Phrase]:
        value = self.value(row, column.name)
        one_item = column.kind is Kind.LIST and len(split_items(self.index.rows[row][column.name])) == 1
        if one_item and form_of(column) is Form.NOUN and labels.is_plural(column.label):
            return {"label": labels.counted(column.label, one=True), "verb": "is", "value": value}
        return {"label": noun(column), "verb": be(column), "value": value}

    def inform(self, rows: Sequence[int], columns: Sequence[str], named: bool = False) -> Text:
        """The cells of one row or several, and then those that are empty."""
        filled = [row for row in rows if any(name in self.index.rows[row] for name in columns)]
        if len(filled) < 2:
            told = [capitalize(self.facts(row, columns, named and len(rows) == 1)) for row in filled]
        elif len(columns) > 1:
            told = [self._line(row, columns) for row in filled]
        elif any(self.predicate(row, columns[0]) for row in filled):
            told = self._grouped(filled, columns[0])
        else:
            column = self.column(columns[0])
            groups = self._alike(filled, column.name)
            parts = [
                self.wording.phrase("value_for", value=self.value(group[0], column.name), row=self.names(group))
                for group in groups
            ]
            values = self.wording.series(parts, "and_also" if len(groups) < len(filled) else "and")
            told = [self.wording.say("tell_each", label=noun(column), verb=be(column), values=values)]
        return join([*told, self.gaps(rows, columns)])

    def _alike(self, rows: Sequence[int], name: str) -> list[list[int]]:
        """Runs of rows with the same cell. They keep their order, which "the second one" counts by."""
        return [list(run) for _, run in groupby(rows, key=lambda row: self.index.rows[row][name])]

    def _grouped(self, rows: Sequence[int], name: str) -> list[Text]:
        """ "Alder and Cedar have a sauna. Birch has no sauna." """
        sentences = []
        for first, *others in self._alike(rows, name):
            verb, rest = self.predicate(first, name) or ("", ())
            if others and verb and not re.match(r"is (?:not )?an? ", f"{verb} {plain(rest)}"):
                told = join([labels.for_several(verb), rest])
                sentences.append(self.wording.say("tell_predicates", row=self.names([first, *others]), predicates=told))
            else:
                sentences += [capitalize(self.facts(row, [name])) for row in (first, *others)]
        return sentences

    def value_for(self, row: int, name: str) -> Text:
        return self.wording.phrase("value_for", value=self.value(row, name), row=self.name(row))

    def _line(self, row: int, columns: Sequence[str]) -> Text:
        briefs = [self.brief(row, name) for name in columns if name in self.index.rows[row]]
        cells = join(briefs, "; " if any(", " in plain(brief) for brief in briefs) else ", ")
        return self.wording.say("tell_row", row=self.name(row), cells=cells)

    def gaps(self, rows: Sequence[int], columns: Sequence[str]) -> Text:
        """Says which of the cells are empty."""
        missing: dict[tuple[int, ...], list[Column]] = {}
        for name in columns:
            if lacking := tuple(row for row in rows if name not in self.index.rows[row]):
                missing.setdefault(lacking, []).append(self.column(name))
        sentences = []
        for lacking, empty in missing.items():
            if len(lacking) == len(empty) == 1 and empty[0].kind is Kind.FLAG:
                predicate = join(flag_predicate(empty[0], True))
                sentences.append(self.wording.say("empty_flag", row=self.name(lacking[0]), predicate=predicate))
            else:
                label = self.wording.series(map(noun, empty), "or")
                sentences.append(self.wording.say("empty_cell", label=label, rows=self.names(lacking, last="or")))
        return join(sentences)

    def beside_degree(self, row: int, name: str) -> Text:
        """The value after a `degree`. "Is the longest" does not name the column, so its unit follows."""
        lasts = count_verb(self.column(name), self.schema) == "lasts"
        return self.brief(row, name) if lasts else self.value(row, name)

    def degree(self, name: str, descending: bool, of_two: bool) -> Text:
        """What is said of the row that comes first: "has the lowest price", "starts earlier"."""
        column = self.column(name)
        form, temporal = form_of(column), labels.is_moment(column)
        if temporal:
            words = (("earliest", "earlier"), ("latest", "later"))
        elif count_verb(column, self.schema) == "lasts":
            return self.wording.phrase(
                ("is_shortest", "is_shorter", "is_longest", "is_longer")[2 * descending + of_two]
            )
        elif form is Form.COUNT:
            words = (("fewest", "fewer"), ("most", "more"))
        elif form in (Form.VERB, Form.PARTICIPLE):
            words = (("least", "less"), ("most", "more"))
        elif column.label.split()[-1] in _EXTENTS:
            words = (("smallest", "smaller"), ("largest", "larger"))
        elif (column.unit in _DURATIONS and column.label.split()[-1] != "age") or "distance" in column.label:
            words = (("shortest", "shorter"), ("longest", "longer"))
        else:
            words = (("lowest", "lower"), ("highest", "higher"))
        word = words[descending][of_two]
        if column.kind is Kind.HOURS:
            verbs = ("opens", "closes") if "open" in column.label else ("starts", "finishes")
            return self.wording.phrase(f"does_{word}", verb=verbs[descending])
        if form in (Form.VERB, Form.PARTICIPLE):
            verb = labels.without_preposition(labels.verb_phrase(column))
            return self.wording.phrase(f"does_{word}", verb=verb if form is Form.VERB else f"is {verb}")
        return self.wording.phrase(f"has_{word}", label=labels.counted(noun(column), one=False))
